"""The ground state's energy, where it is known."""

from planted.core.theory import BaseTheory, Fields

_PARISI = -0.763166726  # the SK model's for each spin, as n grows
_TILE_ENERGIES = (-5, -4, -3, -2)  # of a tile with one to four ground states


class Theory(BaseTheory):
    def means(self, fields: Fields) -> dict[str, float]:
        n = fields["n"]
        if fields["family"] == "sk":
            return {"energy": _PARISI * n}
        if (
            fields["family"] == "wishart"
        ):  # −tr(W·Wᵀ)/2n, where each pattern has |w|² = n on average
            return {"planted_energy": -max(1, round(fields["alpha"] * n)) / 2}
        shares = [fields.get(name, 0) for name in ("p1", "p2", "p3")]
        tiles = zip([*shares, 1 - sum(shares)], _TILE_ENERGIES, strict=True)
        return {"planted_energy": n / 2 * sum(share * energy for share, energy in tiles)}
