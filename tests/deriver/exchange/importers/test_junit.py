import subprocess
import sys
from xml.sax.saxutils import quoteattr

import pytest
from attrs import evolve

from hardwon.deriver.exchange.importers import junit
from hardwon.deriver.exchange.importers.entry import Unreadable
from hardwon.ledger.system.errors import InputError

SUITE = """\
import pytest

@pytest.fixture
def leaky():
    yield
    raise OSError("still open")

class TestA:
    @pytest.mark.parametrize("name", ["a.b"])
    def test_path(self, tmp_path, name):
        open(tmp_path / name)

def test_address():
    assert object() is None

def test_twice(leaky):
    assert 1 == 2

def test_passes():
    pass

@pytest.mark.xfail
def test_expected():
    assert False
"""


def report(message="café", case='classname="tests.test_a" name="test_f"', text="", time="1"):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<testsuite name="pytest" timestamp="2026-02-03T04:05:06" time="{time}">\n'
        f"<testcase {case}><failure message={quoteattr(message)}>{text}</failure></testcase>\n"
        "</testsuite>\n"
    )


@pytest.fixture
def read(repo, tmp_path):
    def read(text):
        (tmp_path / "r.xml").write_bytes(text.encode())
        return list(junit.read(tmp_path / "r.xml", root=repo.root))

    return read


def test_two_real_pytest_runs_make_the_same_claims(repo):
    project = repo.root / "backend"
    project.mkdir()
    (project / "tests").mkdir()
    (project / "pytest.ini").touch()
    (project / "tests/test_broken.py").write_text("import absent_module\n")
    runs = []
    for number, family in enumerate(("xunit2", "xunit1")):
        (project / "tests/test_a.py").write_text("\n" * number + SUITE)
        options = ["--junitxml=r.xml", f"-ojunit_family={family}", f"--basetemp=pytest-{number}"]
        command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors", *options]
        subprocess.run(command, cwd=project, capture_output=True, timeout=120)
        runs.append(list(junit.read(project / "r.xml", root=repo.root)))
    first, second = ([(entry.subject, entry.statement) for entry in run] for run in runs)
    assert first == second
    assert [subject for subject, _ in first] == [
        "backend/tests/test_broken.py",
        *["backend/tests/test_a.py"] * 3,
    ]
    assert "cannot be collected: ModuleNotFoundError" in first[0][1]
    assert first[3][1] == "tests.test_a.test_twice fails: assert 1 == 2"
    assert "still open" in runs[0][3].detail
    assert runs[0][0].run != runs[1][0].run


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Timed out after 5.02s", "Timed out after 1m3.5s"),
        ("took 12 ms", "took 340 ms"),
        ("<A object at 0x7f3a2b1c>", "<A object at 0x7f99ee10>"),
        ("was Cart@1b6d3586", "was Cart@4554617c"),
        ("no '/tmp/tmpab12/x'", "no '/private/var/folders/zz/T/tmpq/x'"),
        (r"no C:\Users\one\AppData\Local\Temp\a1", r"no C:\Users\two\AppData\Local\Temp\b2"),
        ("in /home/one/app/a.py:12:3, line 4", "in /Users/two/app/a.py:15, line 9"),
        ("localhost:50123 at 2026-01-02T03:04:05Z", "localhost:40001 at 2026-02-02 13:14:15"),
        ("#x1B[31mred#x1B[0m\nmore", "red"),
    ],
)
def test_what_varies_between_runs_is_left_out(read, one, other):
    assert read(report(one))[0].statement == read(report(other))[0].statement


def test_values_tell_failures_apart(read):
    assert read(report("assert 404 == 200"))[0].statement.endswith("assert 404 == 200")


def test_a_report_is_one_run_however_it_was_saved(read):
    (entry,) = read(report())
    (saved,) = read("\ufeff\r\n" + report().replace("\n", "\r\n\r\n"))
    assert (entry.place, entry.date, entry.kind) == ("r.xml:3", "2026-02-03", "defect")
    assert saved == evolve(entry, place="r.xml:6")
    assert read(report(time="2"))[0].run != entry.run


@pytest.mark.parametrize(
    ("case", "subject", "test"),
    [
        (
            'classname="org.app.CartTest" name="adds"',
            "topic:org.app.CartTest",
            "org.app.CartTest.adds",
        ),
        ('classname="Cart adds" name="Cart adds" file="./a.test.js"', "a.test.js", "Cart adds"),
        ('classname="src/a.test.ts" name="adds"', "src/a.test.ts", "src/a.test.ts.adds"),
        ('classname="Cart" name="adds" file="/ci/Cart.php"', "topic:Cart", "Cart.adds"),
    ],
)
def test_other_tools(read, case, subject, test):
    (entry,) = read(report("Failed", case, "<![CDATA[=== RUN   adds\n  got 1\n]]>"))
    assert (entry.subject, entry.statement) == (subject, f"{test} fails: got 1")


JEST = 'classname="Cart adds" name="Cart adds"'
STACK = "Error: no\n    at f (/ci/web/cart.js:1:2)\n    at Object.toBe (/ci/web/cart.test.js:3:4)"
DOTNET = r"at Sum.Of() in D:\a\S\Sum.cs:line 2" "\n" r"at Cart.F() in D:\a\T\Cart.cs:line 9"
PYTEST = 'classname="tests.test_a" name="test_f[1]"'


@pytest.mark.parametrize(
    ("case", "text", "files", "subject"),
    [
        (JEST, STACK, ["web/cart.test.js", "web/cart.js", "api/cart.test.js"], "web/cart.test.js"),
        (JEST, STACK.replace("/", "\\"), ["web/cart.test.js"], "web/cart.test.js"),
        (JEST, STACK, ["api/cart.test.js"], "topic:pytest"),
        ('classname="a.CartTest$Empty" name="f"', "", ["m/a/CartTest.kt"], "m/a/CartTest.kt"),
        ('classname="a.CartTest" name="f"', "", ["m/b/CartTest.java"], "topic:a.CartTest"),
        ('classname="Co.Shop.Cart" name="F"', DOTNET, ["T/Cart.cs", "S/Sum.cs"], "T/Cart.cs"),
        (PYTEST, "", ["a/tests/test_a.py", "b/tests/test_a.py"], "topic:tests.test_a"),
    ],
)
def test_the_file_is_looked_for_in_the_tree(repo, read, case, text, files, subject):
    for file in files:
        repo.write(file, "")
    assert read(report("no", case, text))[0].subject == subject


def test_of_two_files_with_one_name_the_one_with_the_test_is_taken(repo, read):
    repo.write("tests/test_a.py", "def test_g(): ...")
    repo.write("api/tests/test_a.py", "def test_f(): ...")
    assert read(report("no", PYTEST))[0].subject == "api/tests/test_a.py"


def test_a_jest_failure_without_a_stack_is_found_by_its_titles(repo, read):
    for group in ("Cart", "Till"):
        repo.write(f"{group}.test.ts", f"describe('{group}', () => {{ it('adds up', f) }})")
    case = '<testcase classname="Cart adds up" name="Cart adds up"><failure/></testcase>'
    assert read(f'<testsuite name="Cart">{case}</testsuite>')[0].subject == "Cart.test.ts"


def test_a_go_test_is_known_by_its_log_alone(repo, read):
    repo.write("cart/sum_test.go", "func TestSum(t *testing.T) {}")
    (entry,) = read(report("Failed", 'classname="cart" name="TestSum"', "  sum_test.go:9: got 1"))
    assert entry.subject == "cart/sum_test.go"


@pytest.mark.parametrize(
    "opening", [r"Tests\CartTest::testAdds", "thread 'adds' panicked at src/cart.rs:1:5:"]
)
def test_a_line_that_only_names_the_test_is_no_reason(read, opening):
    assert read(report("", 'name="adds"', f"{opening}\ngot 1"))[0].statement.endswith(": got 1")


def test_go_leaves_out_what_passed_on_a_rerun_and_parents(repo, read):
    def case(name, said=None):
        output = f"=== RUN   {name}\n{said}\n--- FAIL: {name} (0.00s)"
        failure = "" if said is None else f'<failure message="Failed">{output}</failure>'
        return f'<testcase classname="shop/cart" name="{name}">{failure}</testcase>'

    for file in ("cart/sum_test.go", "till/sum_test.go"):
        repo.write(file, "func TestSum(t *testing.T) {}\nfunc TestTax(t *testing.T) {}")
    cases = [case("TestFlaky", "once"), *[case("TestSum/none", "got 1"), case("TestSum", "")] * 2]
    cases += [case("TestTax/low", "got 2"), case("TestTax", "no rate"), case("TestFlaky")]
    found = read(f"<testsuite>{''.join(cases)}</testsuite>")
    assert [entry.statement for entry in found] == [
        "shop/cart.TestSum/none fails: got 1",
        "shop/cart.TestTax/low fails: got 2",
    ]
    assert "no rate" in found[1].detail
    assert {entry.subject for entry in found} == {"cart/sum_test.go"}


def test_a_folder_is_read_past_what_is_bad(repo, tmp_path):
    for name, text in {"a.xml": "<project/>", "b.xml": report(case=""), "c.xml": report()}.items():
        (tmp_path / name).write_bytes(text.encode())
    found = [
        (item.place, isinstance(item, Unreadable)) for item in junit.read(tmp_path, root=repo.root)
    ]
    assert found == [("a.xml", True), ("b.xml:3", True), ("c.xml:3", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><testsuite>&b;</testsuite>', "DOCTYPE"),
        ('<!DOCTYPE a SYSTEM "absent.dtd"><testsuite/>', "DOCTYPE"),
        ("<html/>", "root element"),
        ("", "not valid XML"),
        (report()[:-20], "line 3 is not valid XML"),
        ("<testsuite>" * 200, "nested too deeply"),
    ],
)
def test_what_is_no_report_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_each_new_report_is_one_more_sighting(repo):
    for time, imported in (("1", 1), ("1", 0), ("2", 1)):
        repo.write("r.xml", report(f"took {time}.5s", time=time))
        assert repo.json("knowledge", "import", "junit", "r.xml")["imported"] == imported
    first, second = repo.waiting()
    assert first.digest == second.digest
