package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/project/source"
)

// The answers of a review besides the remedies. Dismissing the question stops it too.
const (
	answerSkip = "Skip"
	answerRest = "Accept this and the rest"
	answerStop = "Stop"
)

// review is the command shout.review, for a client that has no review of its own. It runs nothing.
func (s *server) review(ctx context.Context) (updated, error) {
	type pending struct {
		document store.ID
		result   results.ID
	}
	var queue []pending
	for d := range s.eachWithResults(ctx) {
		for _, id := range idsOf(d.Results.Noted(), d.Results.Acceptable) {
			queue = append(queue, pending{d.ID, id})
		}
	}
	if len(queue) == 0 {
		s.tell(protocol.MessageTypeInfo, "there is no failure to accept")
	}
	var total updated
	answer := ""
	for i, at := range queue {
		if answer != answerRest {
			var err error
			answer, err = s.askAbout(ctx, at.document, at.result, fmt.Sprintf("%d of %d", i+1, len(queue)))
			if err != nil || answer == answerStop {
				return total, err
			}
		}
		args := arguments{Result: newResultID(at.result)}
		switch answer {
		case acceptOutput.title, answerRest:
			total.Updated += s.accept(ctx, at.document, args, acceptOutput).Updated
		case wildcardOutput.title:
			total.Updated += s.accept(ctx, at.document, args, wildcardOutput).Updated
		}
	}
	return total, ctx.Err()
}

// askAbout shows a failure, and returns what the user wants done. One that has gone meanwhile is skipped.
func (s *server) askAbout(ctx context.Context, id store.ID, result results.ID, count string) (string, error) {
	show, question := s.reviewQuestion(id, result, count)
	if question == nil {
		return answerSkip, nil
	}
	if s.can.showsDocuments {
		_, _ = s.client.ShowDocument(ctx, show) // the question names the line too
	}
	answer, err := s.client.ShowMessageRequest(ctx, question)
	if answer == nil {
		return answerStop, err
	}
	return answer.Title, err
}

func (s *server) reviewQuestion(id store.ID, result results.ID, count string) (*protocol.ShowDocumentParams, *protocol.ShowMessageRequestParams) {
	d := s.snapshot(id)
	if d == nil {
		return nil, nil
	}
	defer d.Release()
	found := d.Results.Find([]results.ID{result})
	if len(found) == 0 || !d.Results.Acceptable(found[0]) {
		return nil, nil
	}
	e := found[0]
	line := lineRange(d.Mapper, d.Results.Line(e)+e.Notes[0].Offset)
	name := visibleLines(source.Name(d.Checker.Settings.Dir, d.Checker.Path))
	question := &protocol.ShowMessageRequestParams{
		Type:    protocol.MessageTypeInfo,
		Message: fmt.Sprintf("shout: %s, %s:%d: %s", count, name, line.Start.Line+1, e.Notes[0].Message()),
	}
	for _, remedy := range remedies(d.Results, e) {
		question.Actions = append(question.Actions, protocol.MessageActionItem{Title: remedy.title})
	}
	for _, title := range []string{answerSkip, answerRest, answerStop} {
		question.Actions = append(question.Actions, protocol.MessageActionItem{Title: title})
	}
	return &protocol.ShowDocumentParams{URI: uri.URI(d.URI), TakeFocus: new(true), Selection: &line}, question
}
