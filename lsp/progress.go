package lsp

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"shout/lsp/runs"
	"shout/runner/report"
)

const (
	progressInterval = 100 * time.Millisecond
	// progressPatience is how long the end of a run waits for a client that has not yet accepted its token.
	progressPatience = 250 * time.Millisecond
)

// progress shows a run in the client. A nil *progress shows nothing.
type progress struct {
	server *server
	token  protocol.ProgressToken
	// abandon stops the wait for the client to accept the token.
	abandon context.CancelFunc
	ending  chan string
	ended   chan struct{}

	latest atomic.Pointer[protocol.WorkDoneProgressReport]
}

// startProgress does not hold the run up: the client is asked in the background. token is the client's own, or nil.
func (s *server) startProgress(run *runs.Run, token protocol.ProgressToken) *progress {
	if token == nil && !s.can.progress {
		return nil
	}
	asking, abandon := context.WithCancel(s.ctx)
	p := &progress{server: s, token: token, abandon: abandon, ending: make(chan string, 1), ended: make(chan struct{})}
	if token == nil {
		p.token = protocol.String("shout-" + strconv.Itoa(run.ID()))
	}
	title := "Running " + report.Visible(cmp.Or(run.Name(), "tests"))
	s.cancels.Store(p.token, context.CancelFunc(run.Stop))
	s.tasks.start(func() {
		defer close(p.ended)
		defer s.cancels.Delete(p.token)
		if token == nil {
			if err := s.client.WorkDoneProgressCreate(asking, &protocol.WorkDoneProgressCreateParams{Token: p.token}); err != nil {
				return
			}
		}
		p.show(title)
	})
	return p
}

// show sends the latest report at intervals, until the run ends.
func (p *progress) show(title string) {
	p.send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)})
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case message := <-p.ending:
			p.send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &message})
			return
		case <-ticker.C:
			latest := p.latest.Swap(nil)
			if latest != nil {
				p.send(latest)
			}
		case <-p.server.ctx.Done():
			return
		}
	}
}

func (p *progress) send(value any) {
	data, _ := protocol.Marshal(value) // of valid text
	_ = p.server.client.Progress(p.server.ctx, &protocol.ProgressParams{Token: p.token, Value: data})
}

func (p *progress) report(activity string, finished, files int) {
	if p == nil {
		return
	}
	latest := &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &activity}
	if files > 1 {
		latest.Percentage = new(uint32(min(100*finished/files, 100)))
	}
	p.latest.Store(latest)
}

// end shows what a run came to. err is the run's.
func (p *progress) end(summary string, err error) {
	if p == nil {
		return
	}
	if errors.Is(err, context.Canceled) {
		summary = "stopped: " + summary
	}
	p.ending <- summary
	await(p.server.ctx, p.ended, progressPatience)
	p.abandon()
	<-p.ended
}

func (s *server) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	s.cancel(params.Token)
	return nil
}
