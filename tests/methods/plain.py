"""Slow, plain versions of the methods, on one data set at a time."""

import functools
import itertools

import numpy as np
import statsmodels.api as sm
from oracles import glm_deviance, rss
from programs import output
from scipy import stats

import selrate
from selrate.generate.sampler import one_point, sampler
from selrate.methods.folds import deal
from selrate.rates.subsets import selector

FACTORS = ["continuous", {"kind": "nominal", "levels": 4}, "binary", "continuous", "nominal"]
FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def batch(methods, replicates=range(10), **settings):
    """A study's first data sets, with their rows and with what each method selected."""
    # A user's function asks for the rows.
    methods = [*methods, {"name": "rows", "python": lambda x, y, rng: np.ones(settings["p"], bool)}]
    study = selrate.SubsetStudy.parse({"methods": methods} | settings)
    point = one_point(study, study.n[0])
    block = sampler(point, 1)(replicates)
    selections = {}
    for part in study.parts.values():
        ((data, _),) = selector(part, point.n)(block)
        selections |= data.selections
    data.selections = selections
    return data


def picks(data, name):
    """The sets of predictors."""
    found = data.selections[name]
    assert not found.failures
    return [frozenset(np.flatnonzero(row).tolist()) for row in found.selected(data.model.p)]


def fold_numbers(data, folds):
    numbers = np.empty(data.y.shape, int)
    for number, held in enumerate(deal(data.keys, data.model.n, folds)):
        np.put_along_axis(numbers, held, number, axis=1)
    return numbers


def in_r(code, data, folder, **arrays):
    """The lines that R prints, with `code` run on each data set's x, y and row of any arrays."""
    arrays = {"x": data.x.reshape(len(data), -1), "y": data.y} | arrays
    lines = []
    for name, values in arrays.items():
        np.savetxt(folder / name, values)
        lines.append(f'{name}s <- unname(as.matrix(read.table("{name}")))')
    each = "; ".join(f"{name} <- {name}s[r, ]" for name in arrays)
    lines.append(f"for (r in seq_len(nrow(ys))) {{ {each}; x <- matrix(x, length(y))\n{code}\n}}")
    (folder / "run.R").write_text("\n".join(lines))
    return output("Rscript", "run.R", cwd=folder).splitlines()


class Fitter:
    """Fits any set of predictors to some rows of one data set."""

    def __init__(self, data, r, rows=slice(None)):
        self.model, self.family = data.model, data.model.family.name
        self.x, self.y = data.x[r].T[rows], data.y[r][rows]
        self.n, self.linear = len(self.y), self.family == "linear"
        self.kept = frozenset(np.flatnonzero(self.model.kept).tolist())
        self.everything = frozenset(range(self.model.p))
        self.loss, self.size = functools.cache(self.loss), functools.cache(self.size)

    def design(self, terms):
        columns = self.x[:, np.isin(self.model.predictors, list(terms))]
        return np.column_stack([np.ones((self.n, int(self.model.has_intercept))), columns])

    def size(self, terms):
        x = self.design(terms)
        return (np.linalg.matrix_rank(x) if x.size else 0) - self.model.has_intercept

    def loss(self, terms):
        x = self.design(terms)
        return rss(x, self.y) if self.linear else glm_deviance(x, self.y, self.family)

    def fit(self, terms):
        if self.linear:
            return sm.OLS(self.y, self.design(terms)).fit()
        return sm.GLM(self.y, self.design(terms), FAMILIES[self.family]).fit(tol=1e-12)

    def error(self, terms, held):
        """The squared error or deviance on another fitter's rows."""
        x = self.design(terms)
        if self.linear:
            return np.sum((held.y - held.design(terms) @ np.linalg.lstsq(x, self.y)[0]) ** 2)
        means = self.fit(terms).predict(held.design(terms))
        return FAMILIES[self.family].deviance(held.y, means)

    def score(self, terms, criterion):
        loss = self.loss(terms)
        if criterion.known_variance:
            loss *= (self.n - self.design(self.everything).shape[1]) / self.loss(self.everything)
        elif self.linear:
            loss = self.n * np.log(loss)
        return loss + self.model.penalty(criterion)[self.size(terms)]

    def log_p(self, terms, term):
        small, large = terms - {term}, terms | {term}
        df, gain = self.size(large) - self.size(small), self.loss(small) - self.loss(large)
        if not self.linear:
            return stats.chi2.logsf(gain, df)
        left = self.n - self.size(large) - self.model.has_intercept
        return stats.f.logsf(gain / df / (self.loss(large) / left), df, left)

    def moves(self, terms, search):
        """The terms that may leave, and those that may enter."""
        drops = terms - self.kept if search != "forward" else set()
        adds = self.everything - terms if search != "backward" else set()
        return drops, {t for t in adds if self.design(terms | {t}).shape[1] < self.n}

    def step(self, method):
        terms = self.everything if method.search == "backward" else self.kept
        while True:
            drops, adds = self.moves(terms, method.search)
            if method.criterion:
                models = [terms, *(terms ^ {term} for term in drops | adds)]
                best = min(models, key=lambda model: self.score(model, method.criterion))
            else:
                tests = sorted((self.log_p(terms, term), term) for term in drops | adds)
                level = np.log(method.level)
                leaving = [t for log_p, t in tests[::-1] if t in drops and log_p > level]
                entering = [t for log_p, t in tests if t in adds and log_p < level]
                best = terms ^ set((leaving + entering)[:1])
            if best == terms:
                return terms
            terms = best

    def path(self, search):
        """A model of each size."""
        if search == "best-subset":
            free = sorted(self.everything - self.kept)
            masks = itertools.product([0, 1], repeat=len(free))
            models = [self.kept.union(itertools.compress(free, mask)) for mask in masks]
            return {self.size(m): m for m in sorted(models, key=self.loss, reverse=True)}
        terms, path = self.everything if search == "backward" else self.kept, {}
        while True:
            path[len(terms)] = min(path.get(len(terms), terms), terms, key=self.loss)
            drops, adds = self.moves(terms, search)
            drop = max(drops, key=lambda term: self.log_p(terms, term), default=None)
            smaller = path.get(len(terms) - 1)
            if drops and (
                search == "backward" or self.loss(terms - {drop}) < self.loss(smaller) - 1e-6
            ):
                terms = terms - {drop}
            elif adds:
                terms = terms | {min(adds, key=lambda term: self.log_p(terms, term))}
            else:
                return path


def cross_validated(data, r, search, numbers):
    whole = Fitter(data, r).path(search)
    errors = dict.fromkeys(sorted(whole), 0.0)
    for number in np.unique(numbers):
        training, held = Fitter(data, r, numbers != number), Fitter(data, r, numbers == number)
        path = training.path(search)
        errors = {k: e + training.error(path[k], held) for k, e in errors.items() if k in path}
    return whole[min(errors, key=errors.get)]
