"""Holds every value of every policy to results that were worked out without the reference."""

import itertools
import json
import re
import unittest
from collections import defaultdict
from pathlib import Path

from harness import SOURCE, ProgramTest
from policies.calls import code_of
from policies.choices import EXAMPLES, Open
from policies.precisions import SITES, Undefined

INPUTS = Path(__file__).parent / "policies/precision_inputs.txt"


def documented_policies():
    """The precisions, the policies that take one, and the values of each other policy."""
    section = (SOURCE / "docs/contracts.md").read_text().split("\n## Policies\n")[1]
    section = re.sub(r"\([^()]*\)", "", section.split("\n## ")[0])

    def names(text):
        return re.findall(r"`([\w>]+)`", text)

    def rows(heading):
        table = section.split(f"\n| {heading} |")[1].split("\n\n")[0]
        return [line.split("|")[1:3] for line in table.splitlines()[2:]]

    precisions = names(re.search(r"A \*precision\* is.*?\n\n", section, re.DOTALL)[0])
    rounding = [name for first, _ in rows("Precision of") for name in names(first)]
    # A cell may name ops or another policy before a colon, and lists the values after it.
    choices = {
        name: names(values.split(": ")[-1])
        for first, values in rows("Policy")
        for name in names(first)
    }
    return precisions, rounding, choices


def precision_inputs():
    """For each site, its inputs and the groups of precisions that give the same on all of them."""
    inputs, alike = defaultdict(list), defaultdict(list)
    for line in INPUTS.read_text().splitlines():
        if line.startswith("["):
            site = line.strip("[]")
        elif " = " in line and not line.startswith("#"):
            alike[site] += [group.split(" = ") for group in line.split(", ")]
        elif line and not line.startswith("#"):
            out, operand, *values = line.split()
            numbers = [float.fromhex(value) if "p" in value else int(value, 0) for value in values]
            inputs[site].append((out, operand, *numbers))
    return inputs, alike


def results_at(site, precision, inputs):
    results = {}
    for row in inputs:
        try:
            results[row] = SITES[site].result(precision, *row)
        except Undefined:
            continue
    return results


def codes(result, call):
    return [code_of(value, call.output_type) for value in result]


class Policies(ProgramTest):
    def contract(self, policies):
        return self.write("contract.json", json.dumps({"clauses": [{"allow": policies}]}))

    def assert_results(self, policies, expected):
        """Runs the calls as the steps of one program, and compares each with its result."""
        tensors, steps = {}, []
        for index, (call, _) in enumerate(expected):
            own, step = call.tensors_and_step(f"call{index}_")
            tensors.update(own)
            steps.append(step)
        case = self.case(tensors, *steps)
        after = self.report(0, "eval", case, "--contract", self.contract(policies))["tensors"]
        for index, (call, result) in enumerate(expected):
            written = after[f"call{index}_{call.written}"]
            found = [
                "nan" if "nan" in str(value) else int(bits, 16)
                for bits, value in zip(written["bits"], written["values"])
            ]
            with self.subTest(policies=policies, call=call):
                self.assertEqual(found, codes(result, call))

    def assert_judged(self, policies, call, result, accepted):
        tensors, step = call.tensors_and_step()
        expect = {call.written: {"bits": [hex(code) for code in codes(result, call)]}}
        case = self.case(tensors, step, expect=expect)
        arguments = ("--backend", "reference", "--contract", self.contract(policies), "--jobs", 1)
        with self.subTest(policies=policies, call=call, result=result, accepted=accepted):
            self.run_program(0 if accepted else 1, "replay", case, *arguments)

    def test_each_precision_rounds_where_its_policy_says(self):
        inputs, _ = precision_inputs()
        for precision in documented_policies()[0]:
            programs = defaultdict(list)
            for name, site in SITES.items():
                policies = (*site.other_policies.items(), (name.split()[0], precision))
                for row, result in results_at(name, precision, inputs[name]).items():
                    programs[policies].append((site.make_call(*row), [result]))
            for policies, expected in programs.items():
                self.assert_results(dict(policies), expected)

    def test_each_choice_gives_the_result_worked_out_by_hand(self):
        programs = defaultdict(list)
        for example in EXAMPLES:
            for value, result in example.results.items():
                if not isinstance(result, Open):
                    policies = (*example.other_policies.items(), (example.policy, value))
                    programs[policies].append((example.call, result))
        for policies, expected in programs.items():
            self.assert_results(dict(policies), expected)

    def test_an_open_choice_accepts_some_results_and_rejects_others(self):
        for example in EXAMPLES:
            for value, result in example.results.items():
                if isinstance(result, Open):
                    policies = {**example.other_policies, example.policy: value}
                    self.assert_judged(policies, example.call, result.accepted, True)
                    self.assert_judged(policies, example.call, result.rejected, False)

    def test_the_inputs_tell_the_precisions_apart(self):
        precisions = documented_policies()[0]
        inputs, alike = precision_inputs()
        for site in SITES:
            results = {name: results_at(site, name, inputs[site]) for name in precisions}
            for one, other in itertools.combinations(precisions, 2):
                shared = results[one].keys() & results[other].keys()
                differ = any(results[one][row] != results[other][row] for row in shared)
                excused = any({one, other} <= set(group) for group in alike[site])
                if results[one] and results[other]:
                    self.assertNotEqual(differ, excused, (site, one, other))

    def test_every_documented_value_has_an_example_that_no_other_value_fits(self):
        precisions, rounding, choices = documented_policies()
        by_formula = {site.split()[0] for site in SITES}
        by_hand = defaultdict(list)
        for example in EXAMPLES:
            by_hand[example.policy].append(example.results)
        self.assertEqual({*rounding, *choices}, {*by_formula, *by_hand})
        for policy, tables in by_hand.items():
            values = {value for results in tables for value in results}
            self.assertEqual(values, set(choices.get(policy, precisions)), policy)
        for policy, values in choices.items():
            for one, other in itertools.combinations(values, 2):
                both = [results for results in by_hand[policy] if {one, other} <= results.keys()]
                # As text, the two zeros differ and NaN equals itself.
                differ = any(repr(results[one]) != repr(results[other]) for results in both)
                self.assertTrue(differ, (policy, one, other))


if __name__ == "__main__":
    unittest.main()
