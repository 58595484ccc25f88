import copy

import pytest

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.layout import Layout
from tokin_train.network import Network
from tokin_train.optimizer import Optimizer
from tokin_train.schedule import Schedule
from tokin_train.settings import Budget, Recipe


def random_steps(optimizer, count):
    optimizer.rate.fill_(0.01)
    for _ in range(count):
        gradients = [torch.randn_like(parameter) for parameter in optimizer.parameters]
        optimizer.set_gradient(gradients)
        optimizer.step()
        yield gradients


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="needs PyTorch 2.9")
def test_steps_are_those_of_pytorchs_muon_and_adamw():
    torch.manual_seed(1)
    network = Network(Layout(2, 9))
    ours = Optimizer(network, 1.2, 0, torch.float32)
    first = copy.deepcopy(ours.parameters)
    theirs = [each.detach().clone().flatten(1) if n < 4 else each.detach().clone() for n, each in enumerate(first)]
    groups = [{"params": [each], "weight_decay": 1.2 * (each.ndim > 1)} for each in theirs[4:]]
    muon = torch.optim.Muon(theirs[:4], 0.01, weight_decay=1.2, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(groups, 0.01, (0.9, 0.99))
    for gradients in random_steps(ours, 5):
        for parameter, gradient in zip(theirs, gradients, strict=True):
            parameter.grad = gradient.view_as(parameter)
        muon.step()
        adam.step()
    for number, (start, mine, other) in enumerate(zip(first, ours.parameters, theirs, strict=True)):
        # PyTorch's Muon computes in bf16.
        assert (mine - other.view_as(mine)).norm() < (0.03 if number < 4 else 1e-4) * (mine - start).norm()


@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_the_average_has_the_mean_age_that_is_asked_for(share):
    network = Network(Layout(1, 8, value_width=2))
    optimizer = Optimizer(network, 0, share, torch.float32)
    for step in range(101):
        network.stem_norm.mean.fill_(step)
        optimizer.step()
    age = 100 - optimizer.averaged_network.stem_norm.mean[0].item()
    assert age == pytest.approx(100 * share, abs=0.01)


def test_the_rate_follows_whichever_limit_is_nearest():
    recipe = Recipe(batch_size=10, rate=1, warm_up=0.2, final_rate=0.5)
    timed = Schedule(Budget(seconds=100, steps=10**6), recipe, 50)
    assert [timed.rate(7, seconds) for seconds in (10, 20, 60, 100)] == pytest.approx([0.5, 1, 0.75, 0.5])
    assert timed.spent(10**6, 1) == timed.spent(1, 100) == 1
    assert [Schedule(budget, recipe, 50).spent(4, 9) for budget in (Budget(), Budget(epochs=2))] == [0.8, 0.4]
