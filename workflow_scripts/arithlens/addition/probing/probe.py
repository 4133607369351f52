"""A fitted probe as plain arrays, and the linear way of fitting one."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.preprocessing import StandardScaler

# States [rows, width] and their labels. Float labels are regressed; others are classes.
Labelled = tuple[np.ndarray, np.ndarray]
# Each layer's weight and bias.
Layers = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Probe:
    """Affine layers with ReLU between them. `classes` is empty for a regression."""

    layers: Layers
    classes: np.ndarray

    @classmethod
    def with_scaler(cls, scaler: StandardScaler, layers: Layers, classes: np.ndarray) -> "Probe":
        """Fold the scaler into the first layer, so that the probe reads raw states."""
        weight = layers[0][0] / scaler.scale_
        folded = [(weight, layers[0][1] - weight @ scaler.mean_), *layers[1:]]
        return cls([(w.astype(np.float32), b.astype(np.float32)) for w, b in folded], classes)

    def scores(self, states: np.ndarray) -> np.ndarray:
        for weight, bias in self.layers[:-1]:
            states = np.maximum(states @ weight.T + bias, 0)
        return np.asarray(states @ self.layers[-1][0].T + self.layers[-1][1])

    def predict(self, states: np.ndarray) -> np.ndarray:
        scores = self.scores(states)
        return self.classes[scores.argmax(1)] if len(self.classes) else scores[:, 0]

    def probabilities(self, states: np.ndarray, classes: int) -> np.ndarray:
        """Return [rows, classes] probabilities, with zeros for classes that training never saw.

        A label is its column's index, so a negative one counts from the end.
        """
        table = np.zeros((len(states), classes))
        table[:, self.classes] = softmax(self.scores(states), axis=1)
        return table

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        named = {f"{name}.classes": self.classes}
        for index, (weight, bias) in enumerate(self.layers):
            named |= {f"{name}.{index}.weight": weight, f"{name}.{index}.bias": bias}
        return named

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Probe":
        depth = sum(key.startswith(f"{name}.") and key.endswith(".bias") for key in arrays)
        layers = [(arrays[f"{name}.{i}.weight"], arrays[f"{name}.{i}.bias"]) for i in range(depth)]
        return cls(layers, arrays[f"{name}.classes"])


# (training rows, validation rows) -> probe
Fit = Callable[[Labelled, Labelled], Probe]
NO_CLASSES = np.array([], dtype=np.int64)


def is_continuous(labels: np.ndarray) -> bool:
    return labels.dtype.kind == "f"


def fit_linear(training: Labelled, validation: Labelled, *, seed: int = 0) -> Probe:
    """Fit a logistic or ridge regression on standardised states, ignoring validation and seed."""
    states, labels = training
    scaler = StandardScaler().fit(states)
    if is_continuous(labels):
        ridge = RidgeCV(np.logspace(-2, 4, 7)).fit(scaler.transform(states.astype(float)), labels)
        layer = ridge.coef_[None], np.array([ridge.intercept_])
        return Probe.with_scaler(scaler, [layer], NO_CLASSES)
    classes = np.unique(labels)
    if len(classes) == 1:
        return Probe.with_scaler(scaler, [(np.zeros((1, states.shape[1])), np.zeros(1))], classes)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(max_iter=300, tol=1e-3).fit(scaler.transform(states), labels)
    weight, bias = model.coef_, model.intercept_
    if len(classes) == 2:
        weight, bias = np.vstack([-weight, weight]) / 2, np.r_[-bias, bias] / 2
    return Probe.with_scaler(scaler, [(weight, bias)], classes)
