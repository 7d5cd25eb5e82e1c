package lsp

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"shout/runner/event"
	"shout/runner/report"
)

const (
	progressInterval = 100 * time.Millisecond
	// progressPatience is how long the end of a run waits for a client that has not yet accepted its token.
	progressPatience = 250 * time.Millisecond
)

// progress shows a run in the client. A nil *progress shows nothing.
type progress struct {
	token protocol.ProgressToken
	// abandon stops the wait for the client to accept the token.
	abandon context.CancelFunc
	ending  chan string
	ended   chan struct{}

	latest atomic.Pointer[protocol.WorkDoneProgressReport]
}

// startProgress does not hold the run up: the client is asked in the background.
func (s *server) startProgress(title string, token protocol.ProgressToken) *progress {
	if token == nil && !s.can.progress || s.ctx.Err() != nil {
		return nil
	}
	asking, abandon := context.WithCancel(s.ctx)
	p := &progress{token: token, abandon: abandon, ending: make(chan string, 1), ended: make(chan struct{})}
	if token == nil {
		p.token = protocol.String("shout-" + strconv.Itoa(s.runCount))
	}
	send := func(value any) {
		data, _ := protocol.Marshal(value) // of valid text
		_ = s.client.Progress(s.ctx, &protocol.ProgressParams{Token: p.token, Value: data})
	}
	s.work.Go(func() {
		defer close(p.ended)
		if token == nil && s.client.WorkDoneProgressCreate(asking, &protocol.WorkDoneProgressCreateParams{Token: p.token}) != nil {
			return
		}
		send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)})
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case message := <-p.ending:
				send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &message})
				return
			case <-ticker.C:
				if latest := p.latest.Swap(nil); latest != nil {
					send(latest)
				}
			}
		}
	})
	return p
}

func (p *progress) report(e *event.CommandStart, done, files int) {
	if p == nil {
		return
	}
	message := fmt.Sprintf("%s:%d $ %s", report.Visible(e.File.Name), e.Step.Line+1, report.FirstLine(e.Step.Code, 60))
	latest := &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &message}
	if files > 1 {
		latest.Percentage = new(uint32(100 * done / files))
	}
	p.latest.Store(latest)
}

func (p *progress) end(message string) {
	if p == nil {
		return
	}
	p.ending <- message
	defer p.abandon()
	defer time.AfterFunc(progressPatience, p.abandon).Stop()
	<-p.ended
}

func (s *server) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	for r := range s.runs {
		if r.progress != nil && r.progress.token == params.Token {
			r.cancel()
		}
	}
	return nil
}
