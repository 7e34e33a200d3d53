import pytest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("noise.rate=0", "noise.rate=0.0"),
        ("", "output_dir=elsewhere force=true device=cpu tracking.uri=a.db baseline=x"),
        ("", "+method.gamma=1"),
        ("method=ramp", "method=ramp method.tau=3"),
        ("method=naive", "method=naive prior=known trainer.balance=false"),
        ("method=vpu trainer.balance=false", "method=vpu trainer.balance=false prior=known"),
        ("noise.rate=0.3", "noise.rate=range(0.1,0.35,0.1)"),
    ],
)
def test_what_cannot_affect_a_result_is_not_in_its_identity(cells, one, other):
    assert cells(one)[-1].key == cells(other)[-1].key


def test_what_can_affect_a_result_is_in_its_identity(cells):
    changes = [
        "seed=1",
        "noise=hide",
        "noise.rate=0.1",
        "prior=known",
        "prior.offset=0.1",
        "prior=bbe",
        "prior=bbe prior.C=2",
        "trainer.balance=false",
        "trainer.balance=true",
        "model=linear",
        "model.hidden=8",
        "trainer.lr=0.1",
        "labeling.frequency=0.4",
        "labeling.scenario=case_control",
        "split.test_size=0.2",
        "dataset.separation=1",
        "dataset.preprocess=none",
        "method.tau=3",
        "method.risk=unbiased",
        "method.loss=ramp",
    ]
    keys = {cells(f"method=trunc_logistic {change}")[0].key for change in ["", *changes]}
    assert len(keys) == len(changes) + 1


def test_identities_stay_as_released(cells):
    """Stored runs are found by these keys, so a change would orphan them."""
    assert [
        cell.key
        for cell in cells("method=nnpu,naive dataset=heart prior=bbe trainer.balance=false")
    ] == [
        "4e6d9966a4aedfbd",
        "938f2fc291d9615c",
    ]
