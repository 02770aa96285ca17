"""Fits the three kinds of model in src/search/fitted/models.cpp, and writes their tables in the form that it reads."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from examples import Labelled, Vault
from probe import Array, Probe
from scipy import optimize, sparse, special

# A term gets weights if this many examples have it.
MIN_EXAMPLES = 3
CLASSIFIER_PENALTY = 0.08
ASSOCIATION_RANK = 64
ASSOCIATION_PENALTY = 60
# Turns a cosine into log-odds.
ASSOCIATION_SHARPNESS = 15
ENSEMBLE = 4
STEPS, BATCH, REDRAW_STEPS = 9_000, 1_024, 1_500
WEIGHT_DECAY = 5e-5


def table(name: str, rows: Array, divisor: int, names: list[str] | None = None) -> str:
    integers = np.rint(np.asarray(rows) * divisor).astype(int)
    lines = [f"{names[at] if names else at} {' '.join(map(str, row))}" for at, row in enumerate(integers)]
    return "\n".join([f"@ {name} {integers.shape[1]} {divisor}", *lines, ""])


def softmax_regression(by_term: Array, dense: Array, targets: Array) -> tuple[Array, Array]:
    """Gives the weights of the terms and of the dense inputs. The last dense input is the bias."""
    split, classes = by_term.shape[1], targets.shape[1]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, classes).astype(np.float32)
        probabilities = special.softmax(by_term @ weights[:split] + dense @ weights[split:], axis=1)
        errors = probabilities - targets
        gradient = np.vstack([by_term.T @ errors, dense.T @ errors]) + CLASSIFIER_PENALTY * weights
        value = -(targets * np.log(probabilities + 1e-9)).sum(dtype=float) + CLASSIFIER_PENALTY * flat @ flat / 2
        return value, gradient.ravel().astype(float)

    start = np.zeros((split + dense.shape[1]) * classes)
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "maxcor": 5})
    weights = found.x.reshape(-1, classes)
    return weights[:split], weights[split:]


def fit_classifier(name: str, classes: list[str], examples: Labelled, probe: Probe) -> str:
    """Fits it twice: to the terms and the vector, and to the terms alone, for other embedding models."""
    texts = [text for _, text in examples]
    vectors = probe.vectors(texts)
    term_sets = [set(probe.terms[text]) for text in texts]
    counts = Counter(term for terms in term_sets for term in terms)
    columns = {term: at for at, term in enumerate(sorted(t for t, count in counts.items() if count >= MIN_EXAMPLES))}
    cells = [
        (row, columns[term], (len(terms) + 2) ** -0.5)
        for row, terms in enumerate(term_sets)
        for term in sorted(terms & columns.keys())
    ]
    rows, places, values = zip(*cells, strict=True)
    by_term = sparse.csr_array((values, (rows, places)), shape=(len(texts), len(columns)), dtype=np.float32)
    targets = np.eye(len(classes), dtype=np.float32)[[classes.index(label) for label, _ in examples]]
    ones = np.ones((len(texts), 1), np.float32)

    # Vectors differ less from each other than sets of terms do, so they are stretched.
    stretch = 1.5
    beside_vector, dense = softmax_regression(by_term, np.hstack([stretch * (vectors - probe.centre), ones]), targets)
    alone, bias_alone = softmax_regression(by_term, ones, targets)
    by_vector = stretch * dense[:-1]
    bias = np.hstack([dense[-1] - probe.centre @ by_vector, bias_alone[0]])
    term_rows = np.vstack([bias, np.hstack([beside_vector, alone])])
    return table(f"{name}.terms", term_rows, 10, ["<bias>", *columns]) + table(f"{name}.vector", by_vector, 50)


def fit_association(vaults: list[Vault], probe: Probe) -> str:
    """A linear map that moves each question towards the records that it needs, and away from the rest of its vault."""

    def centred(texts: list[str]) -> Array:
        offsets = probe.vectors(texts) - probe.centre
        return offsets / np.linalg.norm(offsets, axis=1, keepdims=True)

    groups = []
    for vault in vaults:
        asked = [q for q in vault.questions if q.needs and len(q.text) < 300]
        texts = [record.content for record in vault.records]
        wanted = np.array([[1 if t in q.needs else 0.4 * (t in q.relevant) for t in texts] for q in asked], np.float32)
        groups.append((centred([f"{q.context}\n{q.text}".strip() for q in asked]), centred(texts), wanted))

    def loss(flat: Array) -> tuple[float, Array]:
        matrix = flat.reshape(len(probe.centre), -1).astype(np.float32)
        value, gradient = ASSOCIATION_PENALTY * flat @ flat / 2, ASSOCIATION_PENALTY * matrix
        for questions, records, wanted in groups:
            shares = special.softmax(ASSOCIATION_SHARPNESS * (questions + questions @ matrix) @ records.T, axis=1)
            value -= (wanted * np.log(shares + 1e-12)).sum(dtype=float)
            errors = shares * wanted.sum(axis=1, keepdims=True) - wanted
            gradient += ASSOCIATION_SHARPNESS * questions.T @ (errors @ records)
        return value, gradient.ravel().astype(float)

    start = np.zeros(len(probe.centre) ** 2)
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 15, "maxcor": 5})
    left, sizes, right = np.linalg.svd(found.x.reshape(len(probe.centre), -1))
    scales = np.sqrt(sizes[:ASSOCIATION_RANK])
    hidden, output = left[:, :ASSOCIATION_RANK] * scales, scales[:, None] * right[:ASSOCIATION_RANK]
    return table("association.hidden", hidden, 300) + table("association.output", output, 300)


@dataclass(frozen=True)
class Rows:
    """Examples for a network. Adjacent rows with one `group` are judged by the best of them, as a search does with the
    parts of a message."""

    names: list[str]
    inputs: Array
    group: Array
    target: Array
    weight: Array


@dataclass(frozen=True)
class Network:
    """One hidden layer, whose last unit is linear."""

    names: list[str]
    hidden: Array
    bias: Array
    output: Array

    def units(self, inputs: Array) -> Array:
        units = inputs @ self.hidden + self.bias
        np.maximum(units[:, :-1], 0, out=units[:, :-1])
        return units

    def log_odds(self, inputs: Array) -> Array:
        return self.units(inputs) @ self.output

    def table(self, name: str) -> str:
        return table(
            name, np.vstack([self.bias, self.output, self.hidden]), 10_000, ["<bias>", "<output>", *self.names]
        )


def fit_network(rows: Rows, units: int) -> Network:
    """The mean of an ensemble, as one wider network. A single fit varies by a few points with its random start."""
    members = [fit_member(rows, units, seed) for seed in range(ENSEMBLE)]
    # The members' linear units are summed into a single one.
    hidden = [one.hidden[:, :-1] for one in members] + [sum(one.hidden[:, -1:] * one.output[-1] for one in members)]
    bias = [one.bias[:-1] for one in members] + [sum(one.bias[-1:] * one.output[-1] for one in members)]
    output = np.append([one.output[:-1] for one in members], np.float32(1)) / ENSEMBLE
    return Network(rows.names, np.hstack(hidden), np.hstack(bias), output)


def fit_member(rows: Rows, units: int, seed: int) -> Network:
    """Adam on the weighted log loss, with weight decay and a falling rate."""
    chance = np.random.default_rng(seed)
    mean, deviation = rows.inputs.mean(axis=0), np.maximum(rows.inputs.std(axis=0), 0.1)
    inputs = (rows.inputs - mean) / deviation
    hidden = chance.normal(0, 0.1, (len(rows.names), units + 1)).astype(np.float32)
    network = Network(rows.names, hidden, np.zeros(units + 1, np.float32), np.full(units + 1, 0.1, np.float32))
    network.output[: units // 2] *= -1
    network.output[-1], network.bias[-1] = 1, -3
    parameters = [network.hidden, network.bias, network.output]
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in parameters]
    last_of_group = np.append(rows.group[1:] != rows.group[:-1], True)

    for step in range(STEPS):
        if step % REDRAW_STEPS == 0:
            log_odds = network.log_odds(inputs)
            best = np.lexsort((log_odds, rows.group))[last_of_group]
            # Most rows are easy. So the hard ones are drawn more often, and count less for it.
            shares = rows.weight[best] * (np.abs(special.expit(log_odds[best]) - rows.target[best]) + 0.02)
            shares = shares.astype(float) / shares.sum(dtype=float)
            drawn = chance.choice(len(best), (REDRAW_STEPS, BATCH), p=shares)
            weights = (rows.weight[best] / shares / len(best) / BATCH).astype(np.float32)
        picks = drawn[step % REDRAW_STEPS]
        batch = best[picks]
        active = network.units(inputs[batch])
        errors = weights[picks] * (special.expit(active @ network.output) - rows.target[batch])
        back = errors[:, None] * network.output
        back[:, :-1] *= active[:, :-1] > 0
        gradients = [inputs[batch].T @ back + WEIGHT_DECAY * network.hidden, back.sum(axis=0), active.T @ errors]
        gradients[2] += WEIGHT_DECAY * network.output
        rate = 0.01 * min(step / 100, 1 - step / STEPS)
        for values, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            values -= rate * first / (np.sqrt(second) + 1e-8)
    scaled = network.hidden / deviation[:, None]
    return Network(rows.names, scaled, network.bias - mean @ scaled, network.output)
