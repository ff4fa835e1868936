import pytest

from threelenses.book.execution.environment import CAP_VARIABLES, get_instruction_set_variables

AVX512_TARGETS = ("X86_V3", "X86_V4", "AVX512_ICL", "AVX512_SPR")


@pytest.fixture(autouse=True)
def unset_caps(monkeypatch):
    for name in CAP_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def test_newer_processor_is_capped_at_avx2():
    assert get_instruction_set_variables(AVX512_TARGETS) == {
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    }


@pytest.mark.parametrize("targets", [(), ("ASIMDHP", "SVE")])
def test_processor_without_avx2_is_not_forced_to_use_it(targets):
    assert get_instruction_set_variables(targets) == {}


def test_explicit_cap_takes_precedence_and_other_flags_are_kept(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Sandybridge")
    monkeypatch.setenv("XLA_FLAGS", "--xla_dump_to=dump")
    variables = get_instruction_set_variables(AVX512_TARGETS)
    assert variables["OPENBLAS_CORETYPE"] == "Sandybridge"
    assert variables["XLA_FLAGS"] == "--xla_dump_to=dump --xla_cpu_max_isa=AVX2"
