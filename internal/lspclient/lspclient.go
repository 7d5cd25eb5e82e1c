// Package lspclient is a small LSP client for tests and benchmarks. It shares no
// code with the server, and is for one goroutine.
package lspclient

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Message is any JSON-RPC message.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Error is a server's refusal.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return fmt.Sprintf("error %d: %s", e.Code, e.Message) }

// Client is one end of a connection.
type Client struct {
	// Handle, if set, is given the server's requests and notifications. It returns a request's result.
	Handle func(Message) any

	in      *bufio.Reader
	out     io.Writer
	lastID  int
	replies map[string]Message
}

// New returns a client that reads from the server and writes to it.
func New(in io.Reader, out io.Writer) *Client {
	return &Client{in: bufio.NewReaderSize(in, 1<<16), out: out, replies: map[string]Message{}}
}

// SendRaw frames a body and sends it. A failed write shows in the next read.
func (c *Client) SendRaw(body []byte) {
	_, _ = fmt.Fprintf(c.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (c *Client) send(message Object) {
	message["jsonrpc"] = "2.0"
	if message["params"] == nil {
		delete(message, "params")
	}
	body, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	c.SendRaw(body)
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) {
	c.send(Object{"method": method, "params": params})
}

// Start sends a request and returns its id.
func (c *Client) Start(method string, params any) int {
	c.lastID++
	c.send(Object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

// Finish handles messages until a request's reply comes, and decodes it into result unless that is nil.
func (c *Client) Finish(id int, result any) error {
	key := strconv.Itoa(id)
	if err := c.Until(func() bool { return c.replies[key].ID != nil }); err != nil {
		return err
	}
	reply := c.replies[key]
	delete(c.replies, key)
	if reply.Error != nil {
		return reply.Error
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply.Result, result)
}

// Call is Start and Finish.
func (c *Client) Call(method string, params, result any) error {
	return c.Finish(c.Start(method, params), result)
}

// Until handles messages until something holds.
func (c *Client) Until(holds func() bool) error {
	for !holds() {
		m, err := c.read()
		if err != nil {
			return err
		}
		if m.Method == "" {
			c.replies[string(m.ID)] = m
			continue
		}
		var result any
		if c.Handle != nil {
			result = c.Handle(m)
		}
		if m.ID != nil {
			c.send(Object{"id": m.ID, "result": result})
		}
	}
	return nil
}

func (c *Client) read() (m Message, err error) {
	size := -1
	for line := "-"; line != ""; {
		line, err = c.in.ReadString('\n')
		if err != nil {
			return m, err
		}
		line = strings.TrimSpace(line)
		if value, ok := strings.CutPrefix(line, "Content-Length: "); ok {
			size, _ = strconv.Atoi(value)
		}
	}
	if size < 0 {
		return m, errors.New("a message has no length")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(c.in, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

// Position returns a position.
func Position(line, character int) Object { return Object{"line": line, "character": character} }
