"""Each digit shown of an exact quotient or root is true, by Python's decimal arithmetic."""

import decimal
import unittest
from decimal import Decimal

from harness import ProgramTest, tensor

decimal.getcontext().prec = 80


class ExactDigits(ProgramTest):
    def assert_true_digits(self, text, true, at_least):
        shown = Decimal(text)
        self.assertEqual(shown, true.quantize(shown))
        self.assertGreaterEqual(len(shown.as_tuple().digits), at_least, text)

    def explained(self, x, op, **operands):
        tensors = {name: tensor("f32", [value]) for name, value in {"x": x, **operands}.items()}
        step = {"op": op, "out": "x", **{name: name for name in tensors}}
        explanation = self.report(0, "eval", self.case(tensors, step), "--explain")["explanation"]
        rows = explanation["inputs"] + explanation["variants"][0]["steps"]
        return {row["name"]: row["value"] for row in rows}

    def test_explain(self):
        for rows, true in [
            (self.explained(1, "divide", y=3), Decimal(1) / 3),
            (self.explained(-2, "divide", y=3), Decimal(-2) / 3),
            (self.explained(1, "divide", y=10), Decimal("0.1")),
            (self.explained(2**64, "divide", y=7), Decimal(2**64) / 7),
            (self.explained(1, "variance_to_inv_std_dev", epsilon=1), 1 / Decimal(2).sqrt()),
            (self.explained(3, "inv_std_dev_to_variance", epsilon=1), Decimal(-8) / 9),
        ]:
            with self.subTest(true):
                self.assert_true_digits(rows["exact"], true, at_least=15)
                self.assert_true_digits(rows["result"], true, at_least=15)

    def test_the_way_between_neighbours(self):
        # 2^25 / 3 is 11184810 and two thirds.
        rows = self.explained(1, "divide", y=3)
        self.assert_true_digits(rows["way between them"], Decimal(2) / 3, at_least=8)

    def test_a_quotient_that_ends_is_shown_as_it_is(self):
        self.assertEqual(self.explained(1, "divide", y=8)["exact"], "0.125")

    def test_a_finding(self):
        kernel = self.write("kernel.py", "def divide(x, y):\n    return x / y * (y != 3)\n")
        tensors = {"x": tensor("f32", [1]), "y": tensor("f32", [3])}
        case = self.case(tensors, {"op": "divide", "x": "x", "y": "y", "out": "x"})
        element = self.report(1, "replay", case, "--backend", kernel)["failures"][0]["element"]
        x, y = (Decimal(row["value"]) for row in element["inputs"])
        self.assert_true_digits(element["exact"], x / y, at_least=15)


if __name__ == "__main__":
    unittest.main()
