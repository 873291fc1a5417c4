from planted.core.theory import BaseTheory


class Theory(BaseTheory):
    def margins(self, fields, overlap):
        return {"three sigma": fields["readings"] * (1 - 2 * fields["q"]) ** 2 - 9}

    def means(self, fields):
        return {"margin": fields["n"] * fields["readings"] * (1 - 2 * fields["q"])}
