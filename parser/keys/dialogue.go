package keys

// Dialogue is what to type into one command. Its zero value types nothing.
type Dialogue struct {
	Inputs []Input
	// Expects reports whether frame is the one that Inputs[i] answers. It may be
	// asked many times for one i. If it is nil, every frame will do.
	Expects func(i int, frame string) bool
	// Answer, if it is set, returns what to type in place of Inputs[i], now that the frame before it
	// is known. So an input can repeat what the program showed. It is called once for each i, in order.
	Answer func(i int, frame string) Input
}

// Frame is what a terminal showed before an input, or at the end of a command.
type Frame struct {
	// Text is whole lines, each with its newline. No line ends in a blank, and the last is not empty.
	Text string
	// Prompted is set if the cursor stood on the last line of Text.
	Prompted bool
}
