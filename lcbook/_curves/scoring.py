"""The generalization loss of a prediction, less H*.

The machine's loss at the prediction's parameters, or at w* if it has none, is
integrated. Random inputs then estimate by how much the prediction's own loss differs.
"""

import numpy as np

from lcbook._families.distributions import Outcomes
from lcbook._learners.base import Batch, Prediction, Trainer
from lcbook._support import Array
from lcbook._tasks.integrators import Integrator

# A posterior's loss is within O(1/t) of its mean's at every input, so few will do.
_FEW_INPUTS, _MANY_INPUTS = 128, 2048


def score(integrator: Integrator, batch: Batch, trainer: Trainer) -> tuple[Array, ...]:
    """Each trial's parameters, training loss, excess, and effective sample size."""
    blocks = [_differ(integrator, each, batch.rng) for each in trainer.train(batch)]
    params, loss, excess, sizes = map(np.concatenate, zip(*blocks, strict=True))
    params[np.isnan(loss)] = excess[np.isnan(loss)] = np.nan
    known = ~np.isnan(params[:, 0])
    excess[known] += integrator.excess(params[known])
    return params, loss, excess, sizes


def _differ(
    integrator: Integrator, prediction: Prediction, rng: np.random.Generator
) -> tuple[Array, ...]:
    """The same, but with only the part of the excess that is not integrated."""
    params, training_loss, loss, effective_size = prediction
    machine, n_trials = integrator.machine, len(training_loss)
    if params is not None:
        nearby, rule, n_inputs = params, integrator.smooth_rule, _FEW_INPUTS
    else:
        nearby, rule, n_inputs = integrator.optimum.params[None], None, _MANY_INPUTS
        params = np.full((n_trials, machine.n_params), np.nan)
    difference = np.zeros(n_trials)
    if loss:
        if rule and len(rule.weights) <= 2 * n_inputs:
            x, weights = rule.nodes[None], rule.weights
        else:
            x = integrator.inputs.draw(rng, n_trials, n_inputs)
            weights = np.full(n_inputs, 1 / n_inputs)
        if machine.family.classes is None:  # one label stands for the many
            y = integrator.truth.sample(x.repeat(n_trials // len(x), axis=0), rng)
            outcomes = Outcomes(y[None], np.ones_like(y[None]))
        else:
            outcomes = integrator.truth.outcomes(x, 0)
        eta = machine.outputs(nearby[:, None], x)[:, 0]
        each = loss(x, outcomes) - machine.family.mean_loss(eta, outcomes)
        difference = each @ weights
    return params, training_loss, difference, np.broadcast_to(effective_size, n_trials)
