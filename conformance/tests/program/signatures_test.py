"""Backends learn ops from tilecheck, and the hosts serve ops that they have never heard of."""

import sys
import unittest

import numpy as np
from conversation import Conversation, float_line, python_host
from harness import BUILD, FIXTURES, SOURCE, ProgramTest, tensor

SIGNATURES = """
op centre
read rows axes=m,n
scalar gain
written centred axes=m,n like=rows
written mean axes=m
scalar shift optional default=0.5 a_later_word
flag negate optional default=0
choice side optional default=both choices=both,upper
a_later_line
results centred mean
required rows gain

op exchange
updated left axes=...
updated right axes=...
results left right
required left right

op quantize
read x axes=n
scalar tensor_scale
written q axes=n
written scale axes=
results q scale
required x tensor_scale to
"""
ASKS_AND_KEEPS_THE_ANSWER = r"""
    import sys
    print("before asking", file=sys.stderr, flush=True)
    for _ in range(int(sys.argv[1])):
        print("@tilecheck signatures 0 0", flush=True)
        size = int(sys.stdin.buffer.readline().split()[3])
        open("signatures", "wb").write(sys.stdin.buffer.read(size))
    print("@tilecheck error 4 0\nstop", flush=True)
"""
WHOLE_KERNEL = """
def centre(rows, gain, shift, negate, side, tensor_scalars):
    mean = rows.mean(axis=1)
    centred = (rows - mean[:, None]) * (-gain if negate else gain) + shift
    return (centred.clip(0) if side == "upper" else centred), mean
"""
DEFAULTS = (float_line("gain", 2), "flag negate 0", "choice side both")


def operands(centred_type="f4"):
    return {
        "rows": np.array([[1, 3], [10, 20]], "f4"),
        "centred": np.zeros((2, 2), centred_type),
        "mean": np.zeros(2, "f4"),
    }


class MessageTest(ProgramTest):
    def ask(self, times):
        self.write("asks.py", ASKS_AND_KEEPS_THE_ANSWER)
        self.run_program(3, "fuzz", "--backend", f"cmd:'{sys.executable}' asks.py {times}")
        return "\n" + (self.folder / "signatures").read_text()

    def test_each_kind_of_parameter_and_each_fact_is_described(self):
        signatures = self.ask(1)
        for lines in [
            "op scaled_add\nupdated x axes=...\nread y axes=...\nscalar b\n"
            "scalar a optional default=1\n"
            "choice form optional default=add choices=add,subtract,x_minus_ax_plus_by\n"
            "constant tolerance optional default=1e-06\n",
            "results x\nrequired x y b\n",
            "results out\nrequired x to\n",
            "results out\nrequired value shape to\n",
            "op cast\nread x axes=...\nwritten out axes=...\n",
            "op check_accuracy\nread x axes=...\nwritten out axes=...\n",
            "op bias_grad\nread x axes=batch,channel,...\nwritten out axes=channel\n",
            "scalar epsilon\nwritten out axes=... like=x\n",
        ]:
            self.assertIn("\n" + lines, signatures)
        self.assertNotIn("op repeat", signatures)

    def test_the_manual_shows_a_real_signature(self):
        section = (SOURCE / "docs/protocol.md").read_text().split("## signatures")[1]
        example = next(part for part in section.split("\n\n") if part.startswith("    op "))
        self.assertIn(example.replace("    ", ""), self.ask(1))

    def test_prints_from_before_the_question_are_kept(self):
        self.ask(1)
        self.assertIn("did not start: stop", self.errors)
        self.assertIn("before asking", self.errors)

    def test_a_backend_may_ask_only_once(self):
        self.ask(2)
        self.assertIn("required hello", self.errors)

    def test_the_python_host_says_so_if_it_gets_no_answer(self):
        self.write("kernel.py", "def copy(x): return x")
        command = " ".join(f"'{word}'" for word in python_host("kernel.py"))
        self.assert_refused(
            3,
            "required the signatures",
            "fuzz",
            "--backend",
            f"cmd:{command} </dev/null | tail -n +2",
        )


class NewOpTest(ProgramTest):
    def python(self, source):
        file = self.write("kernel.py", "import numpy as np\n" + source)
        return Conversation(self, python_host(file), SIGNATURES)

    def assert_centres(self, backend):
        for extra, settings, expected in [
            ({}, DEFAULTS, [[-1.5, 2.5], [-9.5, 10.5]]),
            ({}, (*DEFAULTS, float_line("shift", 1)), [[-1, 3], [-9, 11]]),
            ({}, (DEFAULTS[0], "flag negate 1", "choice side upper"), [[2.5, 0], [10.5, 0]]),
            ({"gain": np.array(3, "f4")}, DEFAULTS[1:], [[-2.5, 3.5], [-14.5, 15.5]]),
        ]:
            kind, text, after = backend.call("centre", operands() | extra, *settings)
            self.assertEqual(kind, "done", text)
            self.assertEqual((after["centred"], after["mean"]), (expected, [2, 15]))

    def test_c_finds_every_kind_of_parameter_by_name(self):
        backend = Conversation(self, [BUILD / "tilecheck-host", FIXTURES / "named.so"])
        self.assertEqual(
            backend.abilities("centre"), {"shift", "negate", "side", "rank=2", "tensor_scalars"}
        )
        self.assert_centres(backend)

    def test_python_is_given_every_kind_of_parameter_by_name(self):
        backend = self.python(WHOLE_KERNEL)
        self.assertEqual(
            backend.abilities("centre"), {"shift", "negate", "side", "strides", "tensor_scalars"}
        )
        self.assert_centres(backend)

    def test_results_may_be_returned_or_written(self):
        for source in [
            "def centre(rows, gain): return rows * gain, rows[0]",
            "def centre(rows, gain, mean, centred): centred[:] = rows * gain; mean[:] = rows[0]",
            "def centre(rows, gain, mean): mean[:] = rows[0]; return rows * gain, None",
            "def centre(rows, gain, out): out[:] = rows * gain; return None, rows[0]",
            "def centre(rows, gain, shape): return np.resize(rows * gain, shape), rows[0]",
        ]:
            with self.subTest(source):
                backend = self.python(source)
                self.assertEqual(backend.abilities("centre"), {"strides"})
                after = backend.call("centre", operands(), *DEFAULTS)[2]
                self.assertEqual((after["centred"], after["mean"]), ([[2, 6], [20, 40]], [1, 3]))

    def test_wrong_results_are_findings(self):
        count = "the wrong number of results\nrequired 2 (centred, mean), found"
        for returned, message in {
            "rows": f"{count} 1",
            "rows, rows[0], rows[0]": f"{count} 3",
            "rows[0], rows": "the wrong shape\ncentred: required (2, 2), found (2,)",
            "rows, [1, 2]": "the wrong type\nmean: required float32, found int64",
            "None": "None\nmean: required the op's result",
        }.items():
            with self.subTest(returned):
                backend = self.python(f"def centre(rows, gain, centred): return {returned}")
                answer = backend.call("centre", operands(), *DEFAULTS)
                self.assertEqual(answer[:2], ("malformed", f"returns {message}"))

    def test_another_result_type_needs_a_function_that_is_told_it(self):
        for source, kind in {
            "def centre(rows, gain): return rows, rows[0]": "unsupported",
            "def centre(rows, gain, mean): return rows, rows[0]": "unsupported",
            "def centre(rows, gain, to): return rows.astype(to), rows[0]": "done",
            "def centre(rows, gain, centred): return centred, rows[0]": "done",
        }.items():
            with self.subTest(source):
                answer = self.python(source).call("centre", operands("f2"), *DEFAULTS)
                self.assertEqual(answer[0], kind)

    def test_storing_one_result_does_not_spoil_the_next(self):
        backend = self.python("def exchange(left, right): return right, left")
        after = backend.call("exchange", {"left": np.array([1]), "right": np.array([2])})[2]
        self.assertEqual(after, {"left": [2], "right": [1]})

    def test_an_ops_own_names_win_over_the_general_ones(self):
        backend = self.python("def quantize(x, tensor_scale, q, scale): scale[...] = tensor_scale")
        self.assertEqual(backend.abilities("quantize"), {"strides"})
        arrays = {"x": np.ones(2, "f4"), "q": np.ones(2, "i1"), "scale": np.zeros((), "f4")}
        after = backend.call("quantize", arrays, float_line("tensor_scale", 4))[2]
        self.assertEqual(after["scale"], 4)

    def test_names_are_checked_against_the_signatures(self):
        for source, (kind, message) in {
            "def centre(rows): pass": ("error", "required a parameter named gain"),
            "def quantize(x, tensor_scale): pass": ("error", "required a parameter named to"),
            "def centre(rows, gain, negat=0): pass": ("refused", 'did you mean "negate"'),
            "def center(rows, gain): pass": ("refused", 'did you mean "centre"'),
            "def add(x, y): pass": ("error", "an op (centre, exchange, quantize)"),
        }.items():
            with self.subTest(source):
                greeting = self.python(source).greeting
                self.assertEqual(greeting[0], kind)
                self.assertIn(message, greeting[1])

    def test_a_star_gives_the_limits_of_the_other_ops(self):
        source = "LIMITS = {'*': 'rank=2', 'exchange': 'finite'}\ndef exchange(left, right): pass\n"
        backend = self.python(source + "def centre(rows, gain): pass")
        self.assertEqual(backend.abilities("centre"), {"strides", "rank=2"})
        self.assertEqual(backend.abilities("exchange"), {"strides", "finite"})


class FactsTest(ProgramTest):
    def replay(self, status, source, tensors, step):
        case = self.case(tensors, step)
        self.run_program(status, "replay", case, "--backend", self.write("kernel.py", source))

    def test_accumulating_needs_the_old_counts(self):
        tensors = {
            "x": tensor("f32", [1]),
            "levels": tensor("f32", [0]),
            "n": tensor("u32", [5, 5]),
        }
        step = {"op": "histogram", "x": "x", "levels": "levels", "out": "n", "accumulate": True}
        self.replay(0, "def histogram(x, levels, accumulate, out): out[1] += 1", tensors, step)
        self.replay(3, "def histogram(x, levels, accumulate): return [0, 1]", tensors, step)

    def test_without_to_a_result_has_its_inputs_type(self):
        step = {"op": "variance_to_inv_std_dev", "x": "x", "epsilon": 0, "out": "out"}
        source = "def variance_to_inv_std_dev(x, epsilon): return x / 8"
        for status, type_name in [(0, "f32"), (3, "f16")]:
            tensors = {"x": tensor("f32", [4]), "out": tensor(type_name, [0])}
            self.replay(status, source, tensors, step)


if __name__ == "__main__":
    unittest.main()
