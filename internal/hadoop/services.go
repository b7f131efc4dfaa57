package hadoop

import (
	"cmp"
	"fmt"

	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
)

const namenodePrincipalKey = "dfs.namenode.kerberos.principal"

// NameNode describes the NameNodes behind the authority of an hdfs:// URI: a nameservice, a host, or host:port.
func (c *Cluster) NameNode(authority string) (rpc.Service, error) {
	const addressKey, defaultPort = "dfs.namenode.rpc-address.", "8020"
	service := rpc.Service{
		Name:             "NameNode",
		Protocol:         "org.apache.hadoop.hdfs.protocol.ClientProtocol",
		Principal:        c.Conf.Get(namenodePrincipalKey),
		PrincipalPattern: c.Conf.Get(namenodePrincipalKey + ".pattern"),
		TokenKind:        hdfsTokenKind,
	}
	nameservice := hostOf(authority)
	if nameservice == "" {
		return service, fmt.Errorf("hdfs://%s names no NameNode", authority)
	}
	ids := c.Conf.List("dfs.ha.namenodes." + nameservice)
	if len(ids) == 0 {
		service.Addresses = []string{withPort(cmp.Or(c.Conf.Get(addressKey+authority), authority), defaultPort)}
		return service, nil
	}
	service.TokenService = "ha-hdfs:" + nameservice
	for _, id := range ids {
		key := addressKey + nameservice + "." + id
		if c.Conf.Get(key) == "" {
			return service, fmt.Errorf("the nameservice %s lists the NameNode %s, but %s is not set", nameservice, id, key)
		}
		service.Addresses = append(service.Addresses, withPort(c.Conf.Get(key), defaultPort))
	}
	return service, nil
}

// ResourceManager describes YARN's ResourceManagers.
func (c *Cluster) ResourceManager() (rpc.Service, error) {
	addresses, err := c.resourceManagerAddresses()
	return rpc.Service{
		Name:             "ResourceManager",
		Protocol:         "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB",
		Addresses:        addresses,
		Principal:        c.Conf.Get("yarn.resourcemanager.principal"),
		PrincipalPattern: c.Conf.Get("yarn.resourcemanager.principal.pattern"),
		TokenKind:        "RM_DELEGATION_TOKEN",
	}, err
}

// resourceManagerAddresses returns host:port for each ResourceManager, from its address or else from its host name.
func (c *Cluster) resourceManagerAddresses() ([]string, error) {
	const prefix, defaultPort = "yarn.resourcemanager.", "8032"
	suffixes := []string{""}
	if ids := c.Conf.List(prefix + "ha.rm-ids"); len(ids) > 0 && c.Conf.Bool(prefix+"ha.enabled", false) {
		suffixes = nil
		for _, id := range ids {
			suffixes = append(suffixes, "."+id)
		}
	}
	var addresses []string
	for _, suffix := range suffixes {
		addressKey, hostKey := prefix+"address"+suffix, prefix+"hostname"+suffix
		address := cmp.Or(c.Conf.Get(addressKey), c.Conf.Get(hostKey))
		if address == "" && (suffix != "" || !c.Conf.Found()) {
			return nil, fmt.Errorf("the configuration names no ResourceManager: set %s or %s in yarn-site.xml", hostKey, addressKey)
		}
		// A one-machine cluster leaves the ResourceManager at its default.
		addresses = append(addresses, withPort(cmp.Or(address, "localhost"), defaultPort))
	}
	return addresses, nil
}
