"""How much of the budget is spent, and the learning rate that follows from it."""

import math

from .settings import Budget, Recipe


class Schedule:
    def __init__(self, budget: Budget, recipe: Recipe, positions: int) -> None:
        self._recipe = recipe
        epochs = 1 if budget == Budget() else budget.epochs
        self._steps = min(budget.steps or math.inf, math.ceil(epochs * positions / recipe.batch_size) or math.inf)
        self._seconds = budget.seconds or math.inf

    def spent(self, steps: float, seconds: float) -> float:
        """From 0 to 1."""
        return min(1, max(steps / self._steps, seconds / self._seconds))

    def rate(self, steps: int, seconds: float) -> float:
        """For the next step, taken at its middle so that no step is wasted at 0."""
        recipe, spent = self._recipe, self.spent(steps + 0.5, seconds)
        if spent < recipe.warm_up:
            return recipe.rate * spent / recipe.warm_up
        fallen = (spent - recipe.warm_up) / (1 - recipe.warm_up) if recipe.warm_up < 1 else 0
        return recipe.rate * (1 - fallen * (1 - recipe.final_rate))
