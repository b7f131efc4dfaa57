package dfs

func mv(c *call, args []string) error {
	_, operands, err := syntax{least: 2, most: many}.parse(args)
	if err != nil {
		return err
	}
	operands, dst, err := c.remoteDestination(operands)
	if err != nil {
		return err
	}
	sources, err := c.expand(operands, c.matches)
	if err != nil {
		return err
	}
	if err := dst.checkReceives(c.ctx, len(sources), false); err != nil {
		return err
	}
	for _, src := range sources {
		if c.ctx.Err() == nil {
			c.report(c.move(src, dst))
		}
	}
	return nil
}

func (c *call) move(src, dst item) error {
	target, err := src.targetIn(c.ctx, dst)
	switch {
	case err != nil:
		return err
	case src.fsys.URI() != target.fsys.URI():
		return src.fail("Does not match target filesystem")
	case src.Path == target.Path:
		return target.fail(exists)
	}
	return target.explain(src.fsys.Rename(c.ctx, src.Path, target.Path, false))
}
