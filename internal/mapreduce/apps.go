package mapreduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
	"github.com/howdah-hadoop/howdah/internal/hadoop/token"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
)

// State joins YARN's two notions, the state of an application and the outcome of its work.
type State string

// An application waits for its first container, runs, and ends in one of three ways.
const (
	Waiting   State = "WAITING"
	Running   State = "RUNNING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	Killed    State = "KILLED"
)

// App is what the ResourceManager knows about an application.
type App struct {
	ID, Name, User, Queue, Type string
	State                       State
	Progress                    float64 // from 0 to 1
	Started, Finished           time.Time
	TrackingURL, Diagnostics    string
}

// Ended reports whether the state is final.
func (a App) Ended() bool { return a.State != Waiting && a.State != Running }

// Values of YarnApplicationStateProto and FinalApplicationStatusProto.
const (
	yarnNew, yarnSaving, yarnSubmitted, yarnAccepted  = 1, 2, 3, 4
	yarnRunning, yarnFinished, yarnFailed, yarnKilled = 5, 6, 7, 8
	finalSucceeded, finalKilled                       = 1, 3
)

// report is an ApplicationReportProto.
type report struct {
	App
	saved       bool         // a new ResourceManager would know of it
	master      string       // host:port of the running ApplicationMaster
	masterToken *token.Token // logs in there under Kerberos
	attempt     pb.Builder
}

func parseReport(m pb.Message) report {
	r := report{
		App: App{
			ID: parseAppID(m.Message(1)).String(), User: m.String(2), Queue: m.String(3), Name: m.String(4), Type: m.String(18),
			State: stateOf(m.Uint(8), m.Uint(13)), Progress: float64(math.Float32frombits(uint32(m.Uint(17)))),
			Started: time.UnixMilli(m.Int(11)), TrackingURL: given(m.String(9)), Diagnostics: given(m.String(10)),
		},
		saved: m.Uint(8) > yarnSaving, attempt: m.Message(16).Raw(),
	}
	if m.Has(7) {
		r.masterToken = new(token.FromProto(m.Message(7)))
	}
	if m.Int(12) > 0 {
		r.Finished = time.UnixMilli(m.Int(12))
	}
	if port := m.Int(6); r.State == Running && port > 0 {
		r.master = net.JoinHostPort(m.String(5), strconv.FormatInt(port, 10))
	}
	return r
}

func given(text string) string {
	if text == "N/A" {
		return ""
	}
	return strings.TrimSpace(text)
}

func stateOf(state, final uint64) State {
	switch {
	case state <= yarnAccepted:
		return Waiting
	case state == yarnRunning:
		return Running
	case state == yarnKilled || final == finalKilled:
		return Killed
	case state == yarnFinished && final == finalSucceeded:
		return Succeeded
	}
	return Failed // which is how a FINISHED application often ends
}

// appID is an ApplicationIdProto.
type appID struct{ cluster, number int64 }

func parseAppID(m pb.Message) appID { return appID{cluster: m.Int(2), number: m.Int(1)} }

// scanAppID reads the id of an application or of its job.
func scanAppID(text string) (appID, error) {
	if parts := strings.Split(text, "_"); len(parts) == 3 && (parts[0] == "application" || parts[0] == "job") {
		cluster, clusterErr := strconv.ParseUint(parts[1], 10, 63)
		number, numberErr := strconv.ParseUint(parts[2], 10, 31)
		if clusterErr == nil && numberErr == nil {
			return appID{int64(cluster), int64(number)}, nil
		}
	}
	return appID{}, fmt.Errorf("%q %w", text, ErrBadID)
}

// ErrBadID is the error for a text that cannot name an application.
var ErrBadID = errors.New("is not an application id, such as application_1767225600000_0042")

func (id appID) named(kind string) string {
	return fmt.Sprintf("%s_%d_%04d", kind, id.cluster, id.number)
}
func (id appID) String() string    { return id.named("application") }
func (id appID) proto() pb.Builder { return pb.Builder{}.Int(1, id.number).Int(2, id.cluster) }

func isUnknownApp(err error) bool {
	remote, ok := errors.AsType[*rpc.RemoteError](err)
	return ok && remote.Name() == "ApplicationNotFoundException"
}

func (c *Client) report(ctx context.Context, id appID) (report, error) {
	reply, err := c.call(ctx, "getApplicationReport", pb.Builder{}.Message(1, id.proto()))
	if err != nil {
		return report{}, err
	}
	return parseReport(reply.Message(1)), reply.Err()
}

func (c *Client) find(ctx context.Context, name string) (appID, report, error) {
	id, err := scanAppID(name)
	if err != nil {
		return id, report{}, err
	}
	r, err := c.report(ctx, id)
	if isUnknownApp(err) {
		err = fmt.Errorf("the ResourceManager knows no %s", id)
	}
	return id, r, err
}

// App describes one application.
func (c *Client) App(ctx context.Context, id string) (App, error) {
	_, r, err := c.find(ctx, id)
	return r.App, err
}

// Apps lists the user's applications, oldest first: those that wait or run, and the ended ones too if asked.
func (c *Client) Apps(ctx context.Context, ended bool) ([]App, error) {
	user, err := c.cluster.User(ctx)
	if err != nil {
		return nil, err
	}
	request := pb.Builder{}.String(3, user)
	for state := uint64(yarnNew); state <= yarnRunning && !ended; state++ {
		request = request.Uint(2, state)
	}
	reply, err := c.call(ctx, "getApplications", request)
	if err != nil {
		return nil, err
	}
	var apps []App
	for _, m := range reply.Messages(1) {
		apps = append(apps, parseReport(m).App)
	}
	slices.SortFunc(apps, func(a, b App) int { return cmp.Or(a.Started.Compare(b.Started), strings.Compare(a.ID, b.ID)) })
	return apps, reply.Err()
}

// Kill ends an application and returns it as it was before. One that has ended already is left alone.
func (c *Client) Kill(ctx context.Context, name string) (App, error) {
	id, r, err := c.find(ctx, name)
	if err != nil || r.Ended() {
		return r.App, err
	}
	return r.App, c.forceKill(ctx, id)
}

func (c *Client) forceKill(ctx context.Context, id appID) error {
	for {
		reply, err := c.call(ctx, "forceKillApplication", pb.Builder{}.Message(1, id.proto()))
		if err != nil || reply.Bool(1) {
			return err
		}
		if err := interrupt.Sleep(ctx, shortestPoll); err != nil {
			return err
		}
	}
}

// queues lists the queues to which the user may submit, or none if the ResourceManager does not say.
func (c *Client) queues(ctx context.Context) []string {
	reply, _ := c.call(ctx, "getQueueUserAcls", nil)
	var names []string
	for _, queue := range reply.Messages(1) {
		if queue.Has(2) && queue.String(1) != "root" {
			names = append(names, queue.String(1))
		}
	}
	slices.Sort(names)
	return names
}
