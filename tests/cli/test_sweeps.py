import os
import subprocess
import sys

import pytest
import torch


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run noise.rate=1.5", "noise.rate=1.5"),
        ("run noise.rate=-0.1", "noise.rate=-0.1"),
        ("run noise.rate=nan", "noise.rate=nan"),
        ("run noise.rate=true", "noise.rate=True"),
        ("run -m noise.rate=0,0.2,2", "noise.rate=2"),
        ("run +sed=1", "sed is not a setting"),
        ("run -m +sed=1 seed=0,1", "sed is not a setting"),
        ("run sed=1", "sed is not a setting"),
        ("run -m sed=1,2", "sed is not a setting"),
        ("run +method.taw=1", "method.taw is not a setting"),
        ("run +trainer.epoch=1", "trainer.epoch is not a setting"),
        ("run +method.random_state=1", "set by the runner"),
        ("run method=rump", "nnpu, nnpu_rectified, nnpu_sigmoid"),
        ("run -m method=ramp,rump", "unknown method 'rump'"),
        ("run method.loss=hinge", "method.loss='hinge'"),
        ("run method.loss=nowhere.loss", "nowhere"),
        ("run method.risk=safe", "method.risk='safe'"),
        ("run -m noise=0,0.2", "write noise.rate=0,0.2"),
        ("run prior=0.3", "write prior=fixed prior.value=0.3"),
        ("run method=true", "method takes a name"),
        ("run prior.value=0.3", "needs prior=fixed"),
        ("run prior=fixed", "prior.value"),
        ("run prior=fixed prior.value=1", "prior.value=1"),
        ("run prior=fixed prior.value=0", "prior.value=0"),
        ("run prior=fixed prior.value=0.9 prior.offset=0.2", "prior.offset"),
        ("run method=trunc_logistic method.tau=0", "method.tau=0"),
        ("run trainer.epochs=0", "trainer.epochs=0"),
        ("run model.hidden=0", "error: model.hidden=0"),
        ("run seed=-1", "seed=-1"),
        ("run labeling.frequency=0", "labeling.frequency=0"),
        ("run -m +dataset.positive_share=0.9 noise.rate=0,0.6", "noise.rate=0.6 needs"),
        ("run seed=0,1", "add -m"),
        ("run output_dir=a=b", "inner quotes"),
        ("run -m seed=range(0,1000000)", "limit"),
        ("run -m method=upu,ramp baseline=nnpu", "baseline=nnpu"),
        ("run -m seed=range(0,1000) noise.rate=range(0,1,0.001)", "1,000,000 cells"),
        ("run -m seed=range(0,5,0)", "seed=range(0,5,0)"),
        ("run -m seed=range(0,inf)", "seed=range(0,inf)"),
        ("run --config-dir nowhere", "nowhere"),
        ("run sed=word", "sed is not a setting"),
        ("run -m seed=0,-1", "seed=-1"),
        ("run split.validation_size=0.0001", "cannot share out"),
        ("run tracking.uri=mlruns", "tracking.uri"),
        ("reproduce dataset=heart seed=0 prior=bbe trainer.lr=0.1,0.2", "one value of trainer.lr"),
        ("report dataset=heart seed=0 prior=bbe", "has no runs"),
        ("ui", "no store"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, tmp_path, line, words):
    reply = cli(line)
    assert (reply.code, reply.err.count("\n")) == (2, 1)
    assert words in reply.err
    assert not list(tmp_path.iterdir())


def test_cuda_without_a_gpu_is_refused(cli, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    reply = cli("run device=cuda")
    assert (reply.code, reply.err.startswith("error: device=cuda")) == (2, True)


def test_help_and_cfg(cli):
    assert "method: " in cli("run --help").out
    assert "loss: ramp" in cli("run --cfg job method=ramp").out
    assert "batch_size: 32" in cli("run dataset=heart --cfg job --resolve").out
    assert "trunc_logistic" in cli("list").out


def test_a_reader_that_leaves_early_gets_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pu_bench", "list"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")
