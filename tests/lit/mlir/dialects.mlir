// What MLIR's own conversions lower. A kernel may also be a func.func, outside any gpu.module.

// The values are those of Python's math module. The first two need more than exp(x) - 1 and
// log(1 + x).
// RUN: %kernel %s math --arg f32=0.5 --arg f32=1e-10 --arg i32=3
// math:      1e-10 1e-10 0.5205 0.7937 0.48121 0.47943 0.46212 0.7854 0.70711 1.4142
// math-NEXT: 0.125 27 30 0.4795 0.25 -1
func.func @math(%x: f32, %tiny: f32, %n: i32) attributes {gpu.kernel} {
  %0 = math.expm1 %tiny : f32
  %1 = math.log1p %tiny : f32
  %2 = math.erf %x : f32
  %3 = math.cbrt %x : f32
  %4 = math.asinh %x : f32
  %5 = math.sin %x : f32
  %6 = math.tanh %x : f32
  %7 = math.atan2 %x, %x : f32
  %8 = math.powf %x, %x : f32
  %9 = math.rsqrt %x : f32
  gpu.printf "%.5g %.5g %.5g %.5g %.5g %.5g %.5g %.5g %.5g %.5g\n", %0, %1, %2, %3, %4, %5, %6, %7, %8, %9
    : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
  %cube = math.fpowi %x, %n : f32, i32
  %power = math.ipowi %n, %n : i32
  %zeros = math.ctlz %n : i32
  %half = arith.truncf %x : f32 to f16
  %pair = vector.broadcast %half : f16 to vector<2xf16>
  %both = math.erfc %pair : vector<2xf16>
  %second = vector.extract %both[1] : f16 from vector<2xf16>
  %quarter = arith.constant 0.25 : f32
  %clamped = math.clampf %x to [%tiny, %quarter] : f32
  %minus = arith.constant -2 : i32
  %floor = arith.floordivsi %minus, %n : i32
  gpu.printf "%g %d %d %.4g %g %d\n", %cube, %power, %zeros, %second, %clamped, %floor : f32, i32, i32, f16, f32, i32
  return
}

// 27 takes 111 steps to reach 1, and the numbers below 27 add up to 351.
// RUN: %kernel %s control --arg i32=27
// control: 111 351 other
func.func @control(%start: i32) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %end:2 = scf.while (%n = %start, %steps = %c0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %c1 : i32
    scf.condition(%more) %n, %steps : i32, i32
  } do {
  ^bb0(%n: i32, %steps: i32):
    %is_odd = arith.trunci %n : i32 to i1
    %next = scf.if %is_odd -> i32 {
      %triple = arith.muli %n, %c3 : i32
      %up = arith.addi %triple, %c1 : i32
      scf.yield %up : i32
    } else {
      %down = arith.shrui %n, %c1 : i32
      scf.yield %down : i32
    }
    %counted = arith.addi %steps, %c1 : i32
    scf.yield %next, %counted : i32, i32
  }
  %sum = scf.for %i = %c0 to %start step %c1 iter_args(%total = %c0) -> i32 : i32 {
    %added = arith.addi %total, %i : i32
    scf.yield %added : i32
  }
  gpu.printf "%d %d ", %end#1, %sum : i32, i32
  cf.switch %start : i32, [default: ^other, 1: ^one]
^one:
  vector.print str "one\n"
  return
^other:
  vector.print str "other\n"
  return
}

// RUN: %kernel %s vectors --arg 'f32[6]'
// vectors:      ( ( 7, 10 ), ( 15, 22 ) )
// vectors-NEXT: ( 17, 37 )
// vectors-NEXT: ( 15, 22, 0, -1 )
// vectors-NEXT: 36
// vectors-NEXT: arg 0: f32[6] = 7 15 0 10 22 0
func.func @vectors(%out: memref<2x3xf32>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %zero = arith.constant dense<0.0> : vector<2x2xf32>
  %square = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %a, %zero : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>
  vector.print %square : vector<2x2xf32>
  %start = arith.constant dense<0.0> : vector<2xf32>
  %rows = vector.multi_reduction <add>, %square, %start [1] : vector<2x2xf32> to vector<2xf32>
  vector.print %rows : vector<2xf32>
  %turned = vector.transpose %square, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  vector.transfer_write %turned, %out[%c0, %c0] : vector<2x2xf32>, memref<2x3xf32>
  %padding = arith.constant -1.0 : f32
  %column = vector.transfer_read %out[%c0, %c1], %padding {permutation_map = affine_map<(i, j) -> (i)>} : memref<2x3xf32>, vector<4xf32>
  %last = vector.transfer_read %out[%c1, %c1], %padding : memref<2x3xf32>, vector<4xf32>
  %mixed = vector.shuffle %column, %last [0, 1, 5, 6] : vector<4xf32>, vector<4xf32>
  vector.print %mixed : vector<4xf32>
  %total = vector.reduction <add>, %mixed : vector<4xf32> into f32
  vector.print %total : f32
  return
}
