//go:build !purego

#include "textflag.h"

// These are the loops of matrix.go in AVX2. Their callers check the lengths.

// func raiseBlock(peaks *[32]int32, weights, inputs []int16)
TEXT ·raiseBlock(SB), NOSPLIT, $0-56
	MOVQ  peaks+0(FP), DI
	MOVQ  weights_base+8(FP), SI
	MOVQ  inputs_base+32(FP), BX
	MOVQ  inputs_len+40(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	TESTQ CX, CX
	JZ    done

pair:
	VPBROADCASTD (BX), Y4
	VPMADDWD     (SI), Y4, Y5
	VPMADDWD     32(SI), Y4, Y6
	VPMADDWD     64(SI), Y4, Y7
	VPMADDWD     96(SI), Y4, Y8
	VPADDD       Y5, Y0, Y0
	VPADDD       Y6, Y1, Y1
	VPADDD       Y7, Y2, Y2
	VPADDD       Y8, Y3, Y3
	ADDQ         $4, BX
	ADDQ         $128, SI
	SUBQ         $2, CX
	JNZ          pair

done:
	VPMAXSD (DI), Y0, Y0
	VPMAXSD 32(DI), Y1, Y1
	VPMAXSD 64(DI), Y2, Y2
	VPMAXSD 96(DI), Y3, Y3
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET

// func embedRow(sums *[32]int16, row string)
TEXT ·embedRow(SB), NOSPLIT, $0-24
	MOVQ      sums+0(FP), DI
	MOVQ      row_base+8(FP), SI
	VPMOVSXBW (SI), Y0
	VPMOVSXBW 16(SI), Y1
	VPADDW    (DI), Y0, Y0
	VPADDW    32(DI), Y1, Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	VZEROUPPER
	RET
