//go:build !purego

#include "textflag.h"

// Stores the mark index of the lowest line end in BX, and clears its bit.
#define LINE_END(offset) \
	BLSMSKQ BX, DX;          \
	ANDQ    AX, DX;          \
	POPCNTQ DX, DX;          \
	ADDQ    R10, DX;         \
	MOVL    DX, offset(R12); \
	BLSRQ   BX, BX

// Stores the marks of the low byte of AX. All eight lanes are written and only the real ones kept, because a
// loop over the bits would mispredict once a block.
#define EIGHT_BYTES \
	MOVBLZX   AX, DX;          \
	VPMOVZXBD (R8)(DX*8), Y0;  \
	VPADDD    Y0, Y8, Y0;      \
	VMOVDQU   Y0, (DI)(R10*4); \
	POPCNTL   DX, DX;          \
	ADDQ      DX, R10;         \
	VPADDD    Y8, Y9, Y8;      \
	SHRQ      $8, AX

// Sets ends and all to the bit masks of 32 bytes.
#define MASKS(offset, ends, all) \
	VMOVDQU   offset(SI), Y0; \
	VPCMPEQB  Y0, Y4, Y1;     \
	VPCMPEQB  Y0, Y5, Y2;     \
	VPOR      Y1, Y2, Y1;     \
	VPMOVMSKB Y1, ends;       \
	VPCMPEQB  Y0, Y6, Y2;     \
	VPCMPEQB  Y0, Y7, Y3;     \
	VPOR      Y2, Y3, Y2;     \
	VPOR      Y1, Y2, Y1;     \
	VPMOVMSKB Y1, all

// func indexAVX2(data []byte, special *[4]byte, table *[256][8]byte, marks, ends *uint32) (markCount, endCount int)
TEXT ·indexAVX2(SB), NOSPLIT, $0-72
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), CX
	ADDQ         SI, CX
	MOVQ         special+24(FP), AX
	MOVQ         table+32(FP), R8
	MOVQ         marks+40(FP), DI
	MOVQ         ends+48(FP), R9
	VPBROADCASTB (AX), Y4
	VPBROADCASTB 1(AX), Y5
	VPBROADCASTB 2(AX), Y6
	VPBROADCASTB 3(AX), Y7
	VPXOR        Y8, Y8, Y8            // the position, in every lane
	MOVQ         $8, AX
	VMOVQ        AX, X9
	VPBROADCASTD X9, Y9
	XORQ         R10, R10              // marks so far
	XORQ         R11, R11              // line ends so far

block:
	MASKS(0, BX, AX)
	MASKS(32, DX, R12)
	SHLQ    $32, DX
	ORQ     DX, BX
	SHLQ    $32, R12
	ORQ     R12, AX
	LEAQ    (R9)(R11*4), R12
	POPCNTQ BX, DX
	ADDQ    DX, R11

	LINE_END(0)
	LINE_END(4)
	JNZ moreLineEnds

fields:
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	ADDQ $64, SI
	CMPQ SI, CX
	JB   block

	VZEROUPPER
	MOVQ R10, markCount+56(FP)
	MOVQ R11, endCount+64(FP)
	RET

moreLineEnds:
	LINE_END(8)
	LINE_END(12)
	LINE_END(16)
	LINE_END(20)
	LEAQ 16(R12), R12
	JNZ  moreLineEnds
	JMP  fields

// Sets ends, all and quotes to the bit masks of 32 bytes. Quotes are not among all.
#define QUOTED_MASKS(offset, ends, all, quotes) \
	VMOVDQU   offset(SI), Y0; \
	VPCMPEQB  Y0, Y4, Y1;     \
	VPCMPEQB  Y0, Y5, Y2;     \
	VPOR      Y1, Y2, Y1;     \
	VPMOVMSKB Y1, ends;       \
	VPCMPEQB  Y0, Y6, Y2;     \
	VPOR      Y1, Y2, Y1;     \
	VPMOVMSKB Y1, all;        \
	VPCMPEQB  Y0, Y7, Y3;     \
	VPMOVMSKB Y3, quotes

// func quotedAVX2(data []byte, special *[4]byte, table *[256][8]byte, marks, ends *uint32, doubled *byte, state *quoteState) (markCount, endCount int)
TEXT ·quotedAVX2(SB), NOSPLIT, $8-88
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), CX
	ADDQ         SI, CX
	MOVQ         CX, end-8(SP)
	MOVQ         special+24(FP), AX
	MOVQ         table+32(FP), R8
	MOVQ         marks+40(FP), DI
	MOVQ         ends+48(FP), R11     // the next line end
	MOVQ         doubled+56(FP), R9
	MOVQ         state+64(FP), R13
	VPBROADCASTB (AX), Y4
	VPBROADCASTB 1(AX), Y5
	VPBROADCASTB 2(AX), Y6
	VPBROADCASTB 3(AX), Y7
	VPXOR        Y8, Y8, Y8
	MOVQ         $8, AX
	VMOVQ        AX, X9
	VPBROADCASTD X9, Y9
	VPCMPEQD     X10, X10, X10
	XORQ         R10, R10

quotedBlock:
	QUOTED_MASKS(0, BX, AX, CX)
	QUOTED_MASKS(32, DX, R12, R14)
	SHLQ $32, DX
	ORQ  DX, BX
	SHLQ $32, R12
	ORQ  R12, AX
	SHLQ $32, R14
	ORQ  R14, CX

	// A carry-less product with all ones is the running parity.
	VMOVQ      CX, X0
	VPCLMULQDQ $0, X10, X0, X0
	VMOVQ      X0, DX
	XORQ       0(R13), DX   // inside
	ANDNQ      AX, DX, AX
	ANDNQ      BX, DX, BX
	ANDNQ      CX, DX, R12  // closing
	MOVQ       CX, R14
	ORQ        AX, R14      // special
	ANDQ       DX, CX       // opening
	SARQ       $63, DX
	MOVQ       DX, 0(R13)
	MOVQ       16(R13), DX
	LEAQ       (DX)(R12*2), DX // after a closing quote
	SHRQ       $63, R12
	MOVQ       R12, 16(R13)
	ANDNQ      DX, R14, R12
	ANDQ       CX, DX
	MOVQ       DX, (R9)
	ADDQ       $8, R9
	MOVQ       8(R13), DX
	LEAQ       (DX)(R14*2), DX // after a special byte
	SHRQ       $63, R14
	MOVQ       R14, 8(R13)
	ANDNQ      CX, DX, DX
	ORQ        R12, DX
	ORQ        DX, 24(R13)

	MOVQ    R11, R12
	POPCNTQ BX, DX
	LEAQ    (R11)(DX*4), R11

quotedLineEnds:
	LINE_END(0)
	LINE_END(4)
	LINE_END(8)
	LINE_END(12)
	LEAQ 16(R12), R12
	JNZ  quotedLineEnds

	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	ADDQ $64, SI
	CMPQ SI, end-8(SP)
	JB   quotedBlock

	VZEROUPPER
	SUBQ ends+48(FP), R11
	SHRQ $2, R11
	MOVQ R10, markCount+72(FP)
	MOVQ R11, endCount+80(FP)
	RET

// Sets every 64-bit lane of a register.
#define SPLAT(value, x, y) \
	MOVQ         value, AX; \
	VMOVQ        AX, x;     \
	VPBROADCASTQ x, y

// func edgesAVX2(data *byte, size int, table *[256][8]byte, edges *uint32) int
TEXT ·edgesAVX2(SB), NOSPLIT, $0-40
	MOVQ     data+0(FP), SI
	MOVQ     size+8(FP), CX
	MOVQ     table+16(FP), R8
	MOVQ     edges+24(FP), DI
	SPLAT($0x2020202020202020, X4, Y4)
	SPLAT($0x0909090909090909, X5, Y5)
	SPLAT($0x0404040404040404, X6, Y6)
	SPLAT($0x0000000800000008, X9, Y9)
	VPCMPEQD Y8, Y8, Y8                // -1, because the table counts from 1
	XORQ     R10, R10                  // edges so far
	XORQ     R11, R11                  // whether the byte before is of a word

edgeBlock:
	VMOVDQU   (SI), Y0
	VPCMPEQB  Y0, Y4, Y1
	VPSUBB    Y5, Y0, Y0
	VPMINUB   Y0, Y6, Y2
	VPCMPEQB  Y0, Y2, Y2               // from tab to CR
	VPOR      Y1, Y2, Y1
	VPMOVMSKB Y1, BX
	NOTL      BX
	MOVQ      $32, DX
	CMPQ      CX, DX
	CMOVQLT   CX, DX
	BZHIQ     DX, BX, BX               // what lies past the end is space
	LEAQ      (R11)(BX*2), AX
	XORL      BX, AX
	SHRQ      $31, BX
	MOVQ      BX, R11
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	EIGHT_BYTES
	ADDQ      $32, SI
	SUBQ      $32, CX
	JGE       edgeBlock

	VZEROUPPER
	MOVQ R10, ret+32(FP)
	RET

// Loads the two marks of each of two rows.
#define LOAD_MARKS(offset, x) \
	MOVL    offset(SI)(BX*4), AX;   \
	MOVL    offset+4(SI)(BX*4), DX; \
	VMOVQ   (R8)(AX*4), x;          \
	VMOVHPS (R8)(DX*4), x, x

// func spansAVX2(spans *uint64, marks *uint32, lastRow uint64, rows []uint32) (n int, mayBeNull bool)
TEXT ·spansAVX2(SB), NOSPLIT, $0-57
	MOVQ         spans+0(FP), DI
	MOVQ         marks+8(FP), R8
	MOVQ         rows_base+24(FP), SI
	MOVQ         rows_len+32(FP), CX
	VMOVQ        lastRow+16(FP), X6
	VPBROADCASTD X6, X6
	SPLAT($0xffffffff, X7, Y7)
	SPLAT($1, X8, Y8)
	SPLAT($2, X9, Y9)
	VPXOR        Y10, Y10, Y10       // negative where a field was as short as a null
	XORQ         BX, BX

fourSpans:
	VPMAXUD     (SI)(BX*4), X6, X0
	VPXOR       X6, X0, X0
	VPTEST      X0, X0
	JNZ         spanned
	LOAD_MARKS(0, X0)
	LOAD_MARKS(8, X1)
	VINSERTI128 $1, X1, Y0, Y0
	VPSRLQ      $32, Y0, Y1
	VPAND       Y7, Y0, Y0           // starts
	VPSUBQ      Y0, Y1, Y1
	VPSUBQ      Y8, Y1, Y1           // lengths
	VPSLLQ      $28, Y0, Y0
	VPOR        Y1, Y0, Y0
	VMOVDQU     Y0, (DI)(BX*8)
	VPANDN      Y1, Y9, Y1
	VPSUBQ      Y8, Y1, Y1
	VPOR        Y1, Y10, Y10
	ADDQ        $4, BX
	CMPQ        BX, CX
	JB          fourSpans

spanned:
	VMOVMSKPD Y10, AX
	VZEROUPPER
	MOVQ      BX, n+48(FP)
	TESTL     AX, AX
	SETNE     mayBeNull+56(FP)
	RET

// Loads the eight bytes at each of two spans.
#define LOAD_TWO(offset, x) \
	MOVQ    offset(SI)(BX*8), AX;   \
	MOVQ    offset+8(SI)(BX*8), DX; \
	SHRQ    $28, AX;                \
	SHRQ    $28, DX;                \
	VMOVQ   (R8)(AX*1), x;          \
	VMOVHPS (R8)(DX*1), x, x

// func parseAVX2(values *int64, spans []uint64, data *byte, greatestSpan uint64) int
TEXT ·parseAVX2(SB), NOSPLIT, $0-56
	MOVQ values+0(FP), DI
	MOVQ spans_base+8(FP), SI
	MOVQ spans_len+16(FP), CX
	MOVQ data+32(FP), R8
	SPLAT(greatestSpan+40(FP), X6, Y6)
	SPLAT($0x800000000ffffff8, X7, Y7) // clear in the span of one to eight bytes, less one
	SPLAT($1, X8, Y8)
	SPLAT($7, X9, Y9)
	SPLAT($0x3030303030303030, X10, Y10)
	SPLAT($0x0909090909090909, X11, Y11)
	SPLAT($0x010a010a010a010a, X12, Y12)
	SPLAT($0x0001006400010064, X13, Y13)
	SPLAT($10000, X14, Y14)
	XORQ BX, BX

four:
	VMOVDQU     (SI)(BX*8), Y0
	VPSUBQ      Y8, Y0, Y1
	VPCMPGTQ    Y6, Y0, Y2
	VPOR        Y1, Y2, Y2
	VPTEST      Y2, Y7
	JNZ         parsed
	LOAD_TWO(0, X3)
	LOAD_TWO(16, X4)
	VINSERTI128 $1, X4, Y3, Y3
	VPANDN      Y9, Y1, Y1
	VPSLLQ      $3, Y1, Y1
	VPXOR       Y10, Y3, Y3
	VPSLLVQ     Y1, Y3, Y3
	VPSUBUSB    Y11, Y3, Y2
	VPTEST      Y2, Y2
	JNZ         parsed
	VPMADDUBSW  Y12, Y3, Y3
	VPMADDWD    Y13, Y3, Y3
	VPMULUDQ    Y14, Y3, Y2
	VPSRLQ      $32, Y3, Y3
	VPADDQ      Y2, Y3, Y3
	VMOVDQU     Y3, (DI)(BX*8)
	ADDQ        $4, BX
	CMPQ        BX, CX
	JB          four

parsed:
	VZEROUPPER
	MOVQ BX, ret+48(FP)
	RET

// func spellAVX2(spans *uint64, data *byte, values []int64, firstSpans *[4]uint64) int
TEXT ·spellAVX2(SB), NOSPLIT, $0-56
	MOVQ     spans+0(FP), DI
	MOVQ     data+8(FP), R8
	MOVQ     values_base+16(FP), SI
	MOVQ     values_len+24(FP), CX
	MOVQ     firstSpans+40(FP), AX
	VMOVDQU  (AX), Y3                     // the spans of eight digits
	SPLAT($0x200000000, X4, Y4)           // their step
	SPLAT($99999999, X5, Y5)
	SPLAT($109951163, X6, Y6)
	SPLAT($10000, X7, Y7)
	SPLAT($0x147b147b147b147b, X8, Y8)    // 2^19 / 100
	SPLAT($0x0064006400640064, X9, Y9)
	SPLAT($0x199a199a199a199a, X10, Y10)  // 2^16 / 10
	SPLAT($0x000a000a000a000a, X11, Y11)
	SPLAT($0x3030303030303030, X12, Y12)
	SPLAT($0x0001010101010101, X13, Y13)  // the digits that may be needless
	VPCMPEQD Y14, Y14, Y14
	VPXOR    Y15, Y15, Y15
	XORQ     BX, BX

fourInts:
	VMOVDQU  (SI)(BX*8), Y0
	VPMAXUD  Y0, Y5, Y1
	VPXOR    Y5, Y1, Y1
	VPTEST   Y1, Y1
	JNZ      spelt
	VPMULUDQ Y6, Y0, Y1
	VPSRLQ   $40, Y1, Y1
	VPMULUDQ Y7, Y1, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSLLQ   $32, Y0, Y0
	VPOR     Y1, Y0, Y0     // two numbers of four digits
	VPMULHUW Y8, Y0, Y1
	VPSRLW   $3, Y1, Y1
	VPMULLW  Y9, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLD   $16, Y0, Y0
	VPOR     Y1, Y0, Y0     // four of two
	VPMULHUW Y10, Y0, Y1
	VPMULLW  Y11, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLW   $8, Y0, Y0
	VPOR     Y1, Y0, Y0     // eight of one
	VPOR     Y12, Y0, Y1
	VMOVDQU  Y1, (R8)(BX*8)
	VPADDQ   Y14, Y0, Y1
	VPANDN   Y1, Y0, Y1     // the bits below the first that is set
	VPCMPEQB Y14, Y1, Y1
	VPAND    Y13, Y1, Y1
	VPSADBW  Y15, Y1, Y1    // zeros
	VPSLLQ   $28, Y1, Y2
	VPSUBQ   Y1, Y2, Y2
	VPADDQ   Y3, Y2, Y2
	VMOVDQU  Y2, (DI)(BX*8)
	VPADDQ   Y4, Y3, Y3
	ADDQ     $4, BX
	CMPQ     BX, CX
	JB       fourInts

spelt:
	VZEROUPPER
	MOVQ BX, ret+48(FP)
	RET

// func prefetch(base unsafe.Pointer, size, reach uintptr, indexes []uint32)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ  base+0(FP), DI
	MOVQ  size+8(FP), DX
	MOVQ  reach+16(FP), R8
	MOVQ  indexes_base+24(FP), SI
	MOVQ  indexes_len+32(FP), CX
	ADDQ  DI, R8
	TESTQ CX, CX
	JZ    done

next:
	MOVL       (SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 (R8)(AX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        next

done:
	RET
