import numpy as np

from planted.data.system import XorSystem


def draw(model, source):
    truth = source.signs(model.n)
    variables = np.repeat(np.arange(model.n, dtype=np.int32), model.readings)
    readings = truth[variables] * np.where(source.coins(len(variables), model.q), -1.0, 1.0)
    return XorSystem.from_rows(model.n, variables[:, None], readings), truth
