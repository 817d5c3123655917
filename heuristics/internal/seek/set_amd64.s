//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define CONSTANTS \
	VPBROADCASTQ eachBit<>(SB), Y1  \
	VPBROADCASTD lowThree<>(SB), Y2 \
	VPXOR        Y5, Y5, Y5

// HALF sets out to the mask of those of 32 bytes that no column has, and top to those beyond ASCII.
// A byte's low four bits choose its column, and its high four a bit of that.
#define HALF(at, columns, out, top) \
	VMOVDQU   at(SI), Y3      \
	VPMOVMSKB Y3, top         \
	VPSHUFB   Y3, columns, Y4 \
	VPSRLW    $4, Y3, Y3      \
	VPAND     Y2, Y3, Y3      \
	VPSHUFB   Y3, Y1, Y3      \
	VPAND     Y4, Y3, Y3      \
	VPCMPEQB  Y5, Y3, Y3      \
	VPMOVMSKB Y3, out

// MASK sets out to the mask of the 64 bytes from at(SI) on. It uses BX, CX and DX.
#define MASK(at, half, set, columns, out) \
	HALF(at, columns, out, CX)  \
	HALF(half, columns, BX, DX) \
	SHLQ $32, BX                \
	ORQ  BX, out                \
	NOTQ out                    \
	SHLQ $32, DX                \
	ORQ  DX, CX                 \
	ANDQ Set_wide(set), CX      \
	ORQ  CX, out

// func maskBlock(s *Set, block *byte) uint64
TEXT ·maskBlock(SB), NOSPLIT, $0-24
	MOVQ           s+0(FP), R8
	MOVQ           block+8(FP), SI
	VBROADCASTI128 Set_columns(R8), Y0
	CONSTANTS
	MASK(0, 32, R8, Y0, AX)
	MOVQ           AX, ret+16(FP)
	VZEROUPPER
	RET

// func skipBlocks(p *pattern, text string) int
// This is the loop of findPlainly, for as long as more than 64 bytes are left.
TEXT ·skipBlocks(SB), NOSPLIT, $0-32
	MOVQ           p+0(FP), DI
	MOVQ           text_base+8(FP), SI
	MOVQ           text_len+16(FP), R10
	LEAQ           -64(SI)(R10*1), R10
	MOVQ           pattern_first(DI), R8
	MOVQ           pattern_second(DI), R9
	VBROADCASTI128 Set_columns(R8), Y0
	VBROADCASTI128 Set_columns(R9), Y6
	CONSTANTS

block:
	CMPQ  SI, R10
	JAE   done
	MASK(0, 32, R8, Y0, AX)
	CMPQ  R9, ·everything(SB)
	JEQ   row
	MASK(1, 33, R9, Y6, R11)
	ANDQ  R11, AX

row:
	MOVQ pattern_steps(DI), CX

step:
	MOVQ  AX, BX
	SHRQ  CX, BX
	ANDQ  BX, AX
	SHRQ  $8, CX
	JNZ   step
	TESTQ AX, AX
	JNZ   found
	ADDQ  pattern_stride(DI), SI
	JMP   block

found:
	BSFQ AX, AX
	ADDQ AX, SI

done:
	SUBQ text_base+8(FP), SI
	MOVQ SI, ret+24(FP)
	VZEROUPPER
	RET

DATA eachBit<>(SB)/8, $0x8040201008040201
GLOBL eachBit<>(SB), RODATA|NOPTR, $8

DATA lowThree<>(SB)/4, $0x07070707
GLOBL lowThree<>(SB), RODATA|NOPTR, $4
