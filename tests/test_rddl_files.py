"""RDDL files as people save and arrange them, and as they get them wrong."""

import re

import pytest
from support import ROOT

from relrl_logic import RelRLError
from relrl_logic.worlds import RDDLWorld

FOLDER = ROOT / "examples" / "rddl"
DOMAIN, SMALL = (
    (FOLDER / f"{name}.rddl").read_text(encoding="utf-8") for name in ("domain", "small")
)
POTS = "non-fluents pots { objects { plant : { fern }; }; non-fluents { PRICE(fern) = 3; }; }\n"
DAY = "instance day { domain = greenhouse; non-fluents = pots; horizon = 2; }\n"


def write(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.rddl").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [folder / f"{name}.rddl" for name in texts]


def played(world):
    return [world.reset(seed=0)[0], *(world.step(world.actions()[-1]) for _ in range(2))]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"// un café\n{text}// no newline".encode("latin-1"),
        lambda text: text.replace("    ", "\N{NO-BREAK SPACE}\t").encode(),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, save):
    (folder := tmp_path / "mes données").mkdir()
    odd = RDDLWorld(*write(folder, domain=save(DOMAIN), small=save(SMALL)))
    assert played(odd) == played(RDDLWorld(FOLDER / "domain.rddl", FOLDER / "small.rddl"))


def test_a_folder_stands_for_its_instances():
    world = RDDLWorld(FOLDER / "domain.rddl", FOLDER)
    assert world.tasks() == [str(FOLDER / "small.rddl"), str(FOLDER / "large.rddl")]


def test_blocks_may_be_spread_over_files_in_any_way(tmp_path):
    domain, pots, day, whole, shared = write(
        tmp_path, domain=DOMAIN, pots=POTS, day=DAY, whole=DOMAIN + POTS + DAY, shared=DOMAIN + POTS
    )
    expected = played(RDDLWorld(whole))
    assert ("PRICE", "fern", 3.0) in expected[0]
    assert played(RDDLWorld(domain, [day, pots])) == expected
    assert played(RDDLWorld(shared, day)) == expected


def test_each_instance_of_a_file_gets_the_non_fluents_that_it_names(tmp_path):
    other = (POTS + DAY).replace("pots", "tubs").replace("day", "night").replace("3", "4")
    domain, both = write(tmp_path, domain=DOMAIN, both=POTS + DAY + other)
    world = RDDLWorld(domain, both)
    assert world.tasks() == [f"{both}#day", f"{both}#night"]
    for task, price in zip(world.tasks(), (3, 4), strict=True):
        assert ("PRICE", "fern", price) in world.reset(options={"task": task})[0]


def test_a_repository_domain_takes_instances_of_your_own(tmp_path):
    text = "instance one { objects { computer : { pc }; }; horizon = 3; }"
    world = RDDLWorld("SysAdmin_MDP_ippc2011", ["1", *write(tmp_path, one=text)])
    world.reset(options={"task": world.tasks()[0]})
    assert world.actions() == [("noop",), ("reboot", "pc")]


ACTION = "action-fluent, bool, default = false"
CONDITION = "forall_{?p : plant} [ water(?p) => moisture(?p) ~= @wet ]"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("plant : object;", "plant : object", "domain.rddl:5: syntax error at 'soil'"),
        ("    };\n}", "    };", "domain.rddl:25: the file ends inside a block"),
        ("0.2 *", "0.2 \N{MULTIPLICATION SIGN}", "domain.rddl:21: RDDL has no use for the char"),
        (
            ACTION,
            "action-fluent, real, default = 0",
            ":11: continuous actions are not supported: water",
        ),
        ("WEED(plant)", "WEED(plnt)", "domain.rddl:9: plnt is not declared in types"),
        (
            "soil, default = @damp",
            "soil, default = @moist",
            "domain.rddl:10: Default value <moist>",
        ),
        ("if (water(?p))", "if (watr(?p))", "domain.rddl:15: Variable <watr> is not defined"),
        ("if (WEED(?p))", "if (WEED(?q))", "domain.rddl:21: "),
        ("moisture'(?p) =", "moist'(?p) =", "domain.rddl:14: CPF <moist'> is not declared"),
        ("then moisture(?p)", "then moisture'(?p)", "domain.rddl:14: Cyclic dependency"),
        ("Bernoulli(0.7)", "Bernoulli(1.7)", "domain.rddl:16: Bernoulli p must be in the range"),
        (CONDITION, "Bernoulli(0.5)", "domain.rddl:24: a constraint cannot draw at random"),
        (CONDITION, "sum_{?p : plant} water(?p)", "domain.rddl:24: a constraint must be true or"),
        ("0.2 *", "-" * 3000 + "0.2 *", "domain.rddl:21: the expression nests too deeply"),
        (
            "0.2 *",
            "$cost[?p](PRICE(_)) *",
            "domain.rddl:21: Undefined external Python function <cost>",
        ),
        (
            "moisture(?p) ~= @wet",
            "moisture'(?p) ~= @wet",
            "domain.rddl:24: a condition cannot mention",
        ),
        (ACTION, "action-fluent, plant, default = mint", "domain.rddl:11: Object-valued action"),
        ("WEED(plant)", f"WEED({'plant, ' * 11}plant)", "small.rddl:1: 16,777,228 ground fluents"),
        ("WEED(nettle)", "WEEDS(nettle)", "small.rddl:4: unknown non-fluent 'WEEDS' (did you mean"),
        ("WEED(nettle)", "WEED(rose)", "small.rddl:4: rose is not of the type plant"),
        ("WEED(nettle)", "WEED", "small.rddl:4: the arguments of WEED are (plant)"),
        ("WEED(nettle)", "WEED(nettle) = 2", "small.rddl:4: WEED must be true or false, not 2"),
        ("WEED(nettle)", "PRICE(basil) = 3", "small.rddl:4: PRICE was already given the value 3"),
        ("(mint) = @dry", "(mint) = 1", "small.rddl:5: moisture must be of the type soil, not 1"),
        (
            "objects { plant",
            "objects { tree",
            "small.rddl:1: the domain greenhouse has no object type tree",
        ),
        ("horizon = 10;", "", "small.rddl:1: the instance needs a horizon"),
        (
            "horizon = 10;",
            "horizon = 1; non-fluents = lost;",
            "small.rddl:1: no file that was given defines",
        ),
        (
            "action-preconditions {",
            "state-action-constraints { forall_{?p : plant} PRICE(?p) < 2;",
            "small.rddl:1: the non-fluents break the constraint at",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, message):
    assert (DOMAIN + SMALL).count(old) == 1
    paths = write(tmp_path, domain=DOMAIN.replace(old, new), small=SMALL.replace(old, new))
    with pytest.raises(RelRLError, match=re.escape(message)):
        played(RDDLWorld(*paths))


def test_an_integer_action_needs_bounds():
    with pytest.raises(
        RelRLError, match=r"domain.rddl:52: the integer action ship\(w1\).* 0 to inf"
    ):
        RDDLWorld("SupplyChain_or")


def test_the_wrong_files_are_named(tmp_path):
    domain, small, wide, empty, other = write(
        tmp_path,
        domain=DOMAIN,
        small=SMALL,
        wide=SMALL.encode("utf-16"),
        empty="",
        other=DOMAIN.replace("greenhouse", "shed") + SMALL,
    )
    for arguments, message in [
        ((small, domain), "small.rddl: expected a domain { ... } block; found an instance"),
        ((domain,), "domain.rddl holds no instance"),
        ((domain, [small, empty]), "empty.rddl holds no instance"),
        ((domain, []), "the list of instances holds no instance"),
        ((domain, wide), "wide.rddl:1: the file is not UTF-8 text"),
        ((domain, other), "other.rddl:2: the file's own domain is shed, not greenhouse"),
        ((domain, tmp_path / "lost.rddl"), "lost.rddl: No such file"),
        ((domain, 1.5), "expected the path of a file, not 1.5"),
    ]:
        with pytest.raises(RelRLError, match=re.escape(message)):
            RDDLWorld(*arguments)
