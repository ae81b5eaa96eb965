import pytest

from bot.core.failures.frames.names import demangle, function_name


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("llvm::demo(int) const", "llvm::demo"),
        ("(anonymous namespace)::Demo::~Demo()", "Demo::~Demo"),
        ("virtual const llvm::Value* {anonymous}::Demo::get(int) const", "Demo::get"),
        ("decltype(auto) llvm::cast(const From&) [with To = A]", "llvm::cast"),
        ("const T &llvm::ArrayRef<long>::operator[](size_t) const [T = long]", "llvm::ArrayRef<long>::operator[]"),
        ("bool llvm::operator<(A const&, A const&)", "llvm::operator<"),
        ("llvm::Demo<int>::operator unsigned int()", "llvm::Demo<int>::operator unsigned int"),
        ("void demo::run<bool (*)(int)>(int)::$_0::operator()() const", "demo::run<bool (*)(int)>"),
        (f"void demo::walk<{'A, ' * 40}B>(int)", "demo::walk<...>"),
        ("demo::name[abi:cxx11]() const", "demo::name"),
        ("fold.constprop.3", "fold"),
        ("_ZN4demo3runEv.cold", "demo::run"),
        ("_ZN4demo4Pass3ru", "demo::Pass::ru"),
        ("middle::demo::anon::expr_fn_123", "middle::demo"),
        ("?? ()", None),
        ("", None),
    ],
)
def test_reads_a_functions_name(symbol, expected):
    assert function_name(symbol) == expected


def test_does_not_expand_a_symbol_that_doubles_at_each_step():
    steps = "".join(f"S0_IS{step}_S{step}_E" for step in "123456789ABCDEFGHIJKLMNOPQRSTUV")
    assert demangle(f"_ZN4demo4bombE1PIiiE{steps}") == "demo::bomb"
