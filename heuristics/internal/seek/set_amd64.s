//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define CONSTANTS \
	VPBROADCASTQ eachBit<>(SB), Y1  \
	VPBROADCASTD lowThree<>(SB), Y2 \
	VPXOR        Y5, Y5, Y5

// LOAD puts the 64 bytes at SI in Y3 and Y7, and for each the bit that its high half chooses in Y4 and Y8.
#define LOAD \
	VMOVDQU (SI), Y3   \
	VMOVDQU 32(SI), Y7 \
	VPSRLW  $4, Y3, Y4 \
	VPSRLW  $4, Y7, Y8 \
	VPAND   Y2, Y4, Y4 \
	VPAND   Y2, Y8, Y8 \
	VPSHUFB Y4, Y1, Y4 \
	VPSHUFB Y8, Y1, Y8

// MASK sets out to the mask of those bytes, whose low halves choose a column. It uses BX.
#define MASK(set, columns, out) \
	VPSHUFB   Y3, columns, Y9  \
	VPSHUFB   Y7, columns, Y10 \
	VPAND     Y4, Y9, Y9       \
	VPAND     Y8, Y10, Y10     \
	VPCMPEQB  Y5, Y9, Y9       \
	VPCMPEQB  Y5, Y10, Y10     \
	VPMOVMSKB Y9, out          \
	VPMOVMSKB Y10, BX          \
	SHLQ      $32, BX          \
	ORQ       BX, out          \
	XORQ      Set_narrow(set), out

#define STEP(by) \
	SHRXQ by, AX, BX \
	ANDQ  BX, AX

// func maskBlock(a, b *Set, block *byte) (inA, inB uint64)
TEXT ·maskBlock(SB), NOSPLIT, $0-40
	MOVQ           a+0(FP), R8
	MOVQ           b+8(FP), R9
	MOVQ           block+16(FP), SI
	VBROADCASTI128 Set_columns(R8), Y0
	VBROADCASTI128 Set_columns(R9), Y6
	CONSTANTS
	LOAD
	MASK(R8, Y0, AX)
	MASK(R9, Y6, CX)
	MOVQ           AX, inA+24(FP)
	MOVQ           CX, inB+32(FP)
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
	CONSTANTS
	TESTQ          R9, R9
	JZ             rows
	VBROADCASTI128 Set_columns(R9), Y6

pair:
	LOAD
	MASK(R8, Y0, AX)
	MASK(R9, Y6, CX)
	SHRQ $1, CX
	ANDQ CX, AX
	JNZ  found
	ADDQ $63, SI
	CMPQ SI, R10
	JB   pair
	JMP  done

rows:
	MOVQ pattern_steps(DI), CX
	MOVQ (pattern_steps+8)(DI), DX
	MOVQ (pattern_steps+16)(DI), R9
	MOVQ (pattern_steps+24)(DI), R11
	MOVQ (pattern_steps+32)(DI), R12

row:
	LOAD
	MASK(R8, Y0, AX)
	STEP(CX)
	STEP(DX)
	STEP(R9)
	STEP(R11)
	STEP(R12)
	JNZ  found
	ADDQ pattern_stride(DI), SI
	CMPQ SI, R10
	JB   row
	JMP  done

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
