//go:build !purego

#include "textflag.h"

// HALF sets out to the mask of those of 32 bytes that no column has, and top to those beyond ASCII.
// A byte's low four bits choose its column, and its high four a bit of that.
#define HALF(at, out, top) \
	VMOVDQU   at(SI), Y3 \
	VPMOVMSKB Y3, top    \
	VPSHUFB   Y3, Y0, Y4 \
	VPSRLW    $4, Y3, Y3 \
	VPAND     Y2, Y3, Y3 \
	VPSHUFB   Y3, Y1, Y3 \
	VPAND     Y4, Y3, Y3 \
	VPCMPEQB  Y5, Y3, Y3 \
	VPMOVMSKB Y3, out

// func maskBlock(columns *[16]byte, wide uint64, block *byte) uint64
TEXT ·maskBlock(SB), NOSPLIT, $0-32
	MOVQ           columns+0(FP), AX
	MOVQ           block+16(FP), SI
	VBROADCASTI128 (AX), Y0
	VPBROADCASTQ   eachBit<>(SB), Y1
	VPBROADCASTD   lowThree<>(SB), Y2
	VPXOR          Y5, Y5, Y5
	HALF(0, AX, CX)
	HALF(32, BX, DX)
	SHLQ           $32, BX
	ORQ            BX, AX
	NOTQ           AX
	SHLQ           $32, DX
	ORQ            DX, CX
	ANDQ           wide+8(FP), CX
	ORQ            CX, AX
	MOVQ           AX, ret+24(FP)
	VZEROUPPER
	RET

DATA eachBit<>(SB)/8, $0x8040201008040201
GLOBL eachBit<>(SB), RODATA|NOPTR, $8

DATA lowThree<>(SB)/4, $0x07070707
GLOBL lowThree<>(SB), RODATA|NOPTR, $4
