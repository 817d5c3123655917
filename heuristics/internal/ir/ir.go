// Package ir is the one small form that every language front end lowers to, and that
// the flow engine reads. It keeps what moves data and drops the rest: types,
// visibility, await, parentheses.
package ir

// MaxDepth bounds the depth of a tree, so that a walker may recurse freely.
const MaxDepth = 200

// A Program is one lowered file or snippet.
type Program struct {
	Body *Node // a Block
	// Comments are the comments of the source, as Str nodes without their markers.
	Comments []*Node
	// Truncated is set when part of the source was dropped at a limit.
	// Syntax errors do not set it: a front end skips a token and goes on.
	Truncated bool
}

// A Node is an expression or a statement. Kids holds no nil, except where Op says so.
type Node struct {
	Op   Op
	Pos  int32 // byte offset in the source
	Text string
	Kids []*Node
}

// Op is the type of a node. Each comment gives the meaning of Text and Kids.
type Op uint8

// Values.
const (
	Unknown Op = iota // a value of no interest, such as a regular expression; Kids are still evaluated
	Str               // Text, with escapes resolved
	Num               // Text as written
	Name              // Text: a variable, also true, None, this, self
	Env               // Text: an environment variable, in languages that tell it from a Name
	Attr              // Kids[0].Text
	Index             // Kids[0][Kids[1]]
	Slice             // Kids[0][Kids[1]:Kids[2]:Kids[3]]; an absent bound is nil
	Concat            // the text of Kids joined: an interpolated string, a shell word
	Binary            // Kids[0] Text Kids[1], for arithmetic; Text "+" is flattened to any number of Kids
	Test              // a comparison or negation: Kids are evaluated, but no data flows out
	Either            // the value of any one of Kids: ||, &&, ??, the arms of a conditional
	List              // Kids: a list, tuple, set or array; as a target, a pattern
	Dict              // Kids are Pair or Spread; as a target, a pattern whose values are targets
	Pair              // Kids[0]: Kids[1]
	Spread            // ...Kids[0], *Kids[0], **Kids[0]
	Call              // Kids[0](Kids[1:]); also new
	Keyword           // Text=Kids[0], as an argument; as a parameter, a name with its default
	Import            // the module Text as written, such as "os.path", ".util" or "node:fs"
	Func              // Text is the name to bind, if any; Kids[0] is a List of targets, Kids[1] the body
	Class             // Text is the name to bind; Kids[0] is a Block, the rest are base classes
	Collect           // a comprehension: Kids[0] is a Loop whose innermost body is the element
)

// Statements.
const (
	Block  Op = iota + 32 // Kids in order; its value is the last one's
	Assign                // Kids[0] = Kids[1]; x += y is x = x + y
	Return                // return or yield Kids[0], if there is one
	Branch                // if, switch, try: any of Kids may run; conditions are among them
	Loop                  // for Kids[0] in Kids[1] run Kids[2]; a while loop has nil, its condition, its body
)

// Commands, for shells.
const (
	Command    Op = iota + 64 // Kids are words, then Redirect nodes; an Assign before the words sets its environment
	Pipe                      // the output of each of Kids is the input of the next
	Redirect                  // Text is "<", ">", ">>", "<>" or "<<" (Kids[0] is the text), after its descriptor if that is 2
	Redirected                // the statement Kids[0] under the Redirect nodes that follow
	Capture                   // the output of Kids[0]; Text is "<" for a process substitution
	Background                // Kids[0], detached
	Split                     // Kids[0], unquoted and so split into words
)
