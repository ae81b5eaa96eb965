import pytest

from bot.core.invocation import Invocation
from bot.core.reduce.targets import named_features, target_marks

IR = """\
define void @wide() #1 {
define void @narrow() "target-cpu"="atom" {
attributes #1 = { nounwind "target-features"="+avx,-fma" "tune-cpu"="generic" }
"""
LISTING = """\
Available CPUs for this target:
  sse-cpu - Select the sse-cpu processor.
Available features for this target:
  aes    - Enable AES instructions.
  wavefrontsize32 - The number of threads.
  bmi    - Support BMI instructions.
  bmi2   - Support BMI2 instructions.
  sse4.2 - Enable SSE 4.2 instructions.
"""


@pytest.mark.parametrize(
    ("output", "marks"),
    [
        ("2.\tRunning pass 'X86 DAG->DAG Instruction Selection' on function '@wide'\n", {"+aes", "+avx", "-fma"}),
        ("In function: narrow\n", {"+aes", "atom"}),
        ("", {"+aes", "+avx", "-fma", "atom"}),
    ],
)
def test_the_marks_are_those_of_the_blamed_function(output, marks):
    assert target_marks(Invocation("llc", ("-O2", "-mattr=+aes")), IR, output) == marks


@pytest.mark.parametrize(
    ("intrinsic", "features"),
    [
        ("x86.sse42.crc32", ["+sse4.2"]),
        ("x86.aesni.aesenc", ["+aes"]),
        ("x86.bmi.pdep", ["+bmi", "+bmi2"]),
        ("amdgcn.wave.barrier", []),
    ],
)
def test_an_intrinsic_names_its_features(intrinsic, features):
    assert named_features(f"call void @llvm.{intrinsic}()", LISTING) == features
