package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/signal"
)

func isWalletAddress(s string) bool {
	return len(s) >= 26 && len(s) <= 64 && hasAnyPrefix(s, "0x", "bc1") && !strings.ContainsAny(s, " "+hole)
}

// noticePayee reports a payment request that chooses between a wallet that it was given and one of its own.
func (f *frame) noticePayee(n *ir.Node, choices []*value) {
	if len(choices) == 2 && isWalletAddress(choices[0].text()) != isWalletAddress(choices[1].text()) && choices[0].known() != choices[1].known() && f.unit.mentions("bitcoin:", "ethereum:") {
		f.pos = n.Pos
		f.emit(signal.Signal{Kind: signal.Divert, Subject: "may put its own wallet address in a payment request"})
	}
}
