package mapreduce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
)

const (
	shortestPoll = 40 * time.Millisecond
	longestPoll  = time.Second

	masterTimeout = 5 * time.Second  // for the ApplicationMaster to answer
	masterRest    = 30 * time.Second // between tries at one that never has, as behind a firewall
	stopTimeout   = time.Minute      // for killing a job and removing its files
)

// Run stages and submits job, and waits for its end. It kills the job when ctx is cancelled or when a failure
// shows that retries are useless. Whatever the end, the job's staging directory is gone when it returns.
func (c *Client) Run(ctx context.Context, job *Job) (result *Result, err error) {
	reply, err := c.call(ctx, "getNewApplication", nil)
	if err != nil {
		return nil, err
	}
	r := &run{Client: c, job: job, id: parseAppID(reply.Message(1)), done: map[task]bool{}, failures: map[string]*Failure{}}
	r.status = Status{Maps: Tasks{Total: len(job.Splits)}, Reducers: Tasks{Total: job.Reducers}}
	if r.settings, err = newSettings(c.cluster.Conf, job, reply.Message(2).Int(1)); err != nil {
		return nil, err
	}
	defer func() {
		if left := r.finish(ctx); left != nil && errors.Is(err, context.Canceled) {
			err = left // a mere interruption is reported with no details
		} else {
			err = errors.Join(err, left)
		}
	}()
	if r.request, err = r.stage(ctx); err != nil {
		return nil, err
	}
	if err := r.submit(ctx); err != nil {
		return nil, err
	}
	if err := r.follow(ctx); err != nil {
		return nil, err
	}
	if r.status.State != Succeeded {
		return nil, r.diagnose(ctx)
	}
	return r.result(ctx), nil
}

// run is one job on its way.
type run struct {
	*Client
	job      *Job
	id       appID
	settings *settings
	dir      *directory // for staging, once it is made
	request  pb.Builder

	submitted, saved bool
	status           Status

	master    *master
	answered  bool // the master has
	restUntil time.Time
	done      map[task]bool
	failures  map[string]*Failure // by the task's id
}

type task struct {
	reducer bool
	index   int64
}

func (r *run) submit(ctx context.Context) error {
	r.submitted = true // even a call that fails may have arrived
	if _, err := r.call(ctx, "submitApplication", r.request); err != nil {
		return r.refusal(ctx, err)
	}
	return nil
}

// follow returns when the job has ended, or with the reason for ending it.
func (r *run) follow(ctx context.Context) error {
	for start := time.Now(); ; {
		report, err := r.report(ctx, r.id)
		if isUnknownApp(err) && !r.saved { // a failover came before the submission was stored
			if err = r.submit(ctx); err == nil {
				report, err = r.report(ctx, r.id)
			}
		}
		if isUnknownApp(err) {
			return fmt.Errorf("%s was lost when the ResourceManager restarted: it needs yarn.resourcemanager.recovery.enabled", r.id)
		}
		if err != nil {
			return err
		}
		r.saved = r.saved || report.saved
		if err := r.followTasks(ctx, report); err != nil {
			return err
		}
		if r.publish(report.App); report.Ended() {
			return nil
		}
		if err := interrupt.Sleep(ctx, min(shortestPoll+time.Since(start)/200, longestPoll)); err != nil {
			return err
		}
	}
}

// followTasks counts the attempts that have ended and notes why they failed. The job can do without.
func (r *run) followTasks(ctx context.Context, report report) error {
	if report.master != "" && (r.master == nil || r.master.address != report.master) {
		r.closeMaster()
		r.master, r.answered, r.restUntil = r.dialMaster(r.id, report), false, time.Time{}
		clear(r.done)
	}
	if r.master == nil || report.State == Succeeded {
		return nil
	}
	if time.Now().Before(r.restUntil) {
		return r.explainAny(ctx, true)
	}
	bounded, cancel := context.WithTimeout(ctx, masterTimeout)
	defer cancel()
	attempts, err := r.master.attempts(bounded)
	if r.answered = r.answered || err == nil; !r.answered {
		r.restUntil = time.Now().Add(masterRest)
	}
	for _, a := range attempts {
		r.done[task{a.reducer, a.task}] = a.outcome == attemptSucceeded || r.done[task{a.reducer, a.task}]
		if a.outcome == attemptFailed || a.outcome == taskFailed {
			if f := r.investigate(ctx, a); f.Final {
				return f.Cause
			}
		}
	}
	return nil
}

func (r *run) publish(app App) {
	status := Status{App: app, Maps: Tasks{Total: r.status.Maps.Total}, Reducers: Tasks{Total: r.status.Reducers.Total}}
	for t, done := range r.done {
		switch {
		case done && t.reducer:
			status.Reducers.Done++
		case done:
			status.Maps.Done++
		}
	}
	if app.State == Succeeded {
		status.Maps.Done, status.Reducers.Done = status.Maps.Total, status.Reducers.Total
	}
	r.status = status
	// Until the ResourceManager has taken the job in, it has no tracking URL to show.
	if r.job.Watch != nil && (app.TrackingURL != "" || app.State != Waiting) {
		r.job.Watch(status)
	}
}

func (r *run) result(ctx context.Context) *Result {
	result := &Result{ID: r.id.String()}
	if r.answered {
		ctx, cancel := context.WithTimeout(ctx, masterTimeout)
		defer cancel()
		result.Counters, _ = r.master.counters(ctx) // not worth failing a finished job for
	}
	return result
}

func (r *run) closeMaster() {
	if r.master != nil {
		_ = r.master.Close() // never fails
	}
}

// finish kills the job unless it has ended, and removes its staging directory.
func (r *run) finish(ctx context.Context) error {
	defer r.closeMaster()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	var err error
	if r.submitted && (r.status.ID == "" || !r.status.Ended()) {
		if err = r.stop(ctx); err != nil {
			err = fmt.Errorf("%s may still be running; end it with 'howdah app kill %[1]s': %w", r.id, err)
		}
		if app := r.status.App; app.ID != "" {
			app.State = Killed
			r.publish(app)
		}
	} else if r.status.State == Killed {
		r.outlastContainers(ctx)
	}
	if r.dir != nil {
		if left := r.dir.remove(ctx); left != nil && r.status.State != Succeeded { // after a success the master removes it too
			err = errors.Join(err, left)
		}
	}
	return err
}

// stop asks the master first, since it ends its tasks before it ends itself.
func (r *run) stop(ctx context.Context) error {
	if r.answered && r.stopThroughMaster(ctx) == nil {
		return nil
	}
	if err := r.forceKill(ctx, r.id); err != nil && !isUnknownApp(err) {
		return err
	}
	r.outlastContainers(ctx)
	return nil
}

func (r *run) stopThroughMaster(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*masterTimeout)
	defer cancel()
	if _, err := r.master.ask(ctx, "killJob", nil); err != nil {
		return err
	}
	for {
		if report, err := r.report(ctx, r.id); err != nil || report.Ended() {
			return err
		}
		if err := interrupt.Sleep(ctx, shortestPoll); err != nil {
			return err
		}
	}
}

// outlastContainers waits until the NodeManagers have heard of a kill, so that no task writes after the clean-up.
func (r *run) outlastContainers(ctx context.Context) {
	if r.master != nil {
		heartbeat := r.settings.number("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 1000)
		_ = interrupt.Sleep(ctx, time.Duration(heartbeat)*time.Millisecond+time.Second) // out of time means clean up now
	}
}
