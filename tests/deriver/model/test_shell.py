"""Which programs a shell line runs."""

import posixpath
import random

import pytest

from hardwon.deriver.model.shell import includes, runs

RUN = r"""
terraform destroy
cd infra && terraform -chdir=prod destroy -auto-approve
true;terraform destroy||true
yes | terraform destroy 2>&1 | tail
(cd x; terraform destroy) &
{ terraform destroy; }
echo "result: $(terraform destroy)"
echo `terraform destroy`
diff <(terraform destroy) x
A=1 B="two words" /usr/bin/terraform "destroy"
sudo -u root env -u A B=1 time timeout -s KILL 5m terraform destroy
ls | xargs -n 1 -I {} terraform destroy {}
npx -y terraform@1.5 destroy
uv run --with x -- terraform destroy
pnpm --filter web exec terraform destroy
mise exec terraform@1 -- terraform destroy
python3 -m terraform destroy
bash -euo pipefail -lc 'cd x && sh -c "terraform destroy"'
eval "terraform destroy"
find . -name x -exec terraform destroy \;
if ! terraform destroy; then :; fi
for d in a b; do terraform destroy; done
case $a in x) terraform destroy;; esac
>log 2>&1 terraform destroy
\terraform destroy
C:\bin\terraform.exe destroy
terraform.cmd destroy
echo a#b ${#x} $'it\'s'; terraform destroy
terraform \⏎  destroy
# it's fine⏎terraform destroy
echo $((1 << 2))⏎terraform destroy
cat <<< word⏎terraform destroy
cat <<-A <<'B'⏎it's⏎→A⏎"⏎B⏎terraform destroy
git commit -m "$(cat <<'EOF'⏎don't (⏎EOF⏎)" && terraform destroy
"""
NOT_RUN = r"""
terraform plan
terraform plan -destroy
terraform plan; echo destroy
terraform plan > destroy
terraform plan -out 'destroy'
terraform-docs destroy
echo terraform destroy
git commit -m 'never terraform destroy'
git commit -m "a; terraform destroy \$(terraform destroy)"
echo '$(terraform destroy)' \; terraform destroy
ls # ; terraform destroy
cat <<EOF⏎terraform destroy⏎EOF
git commit -m "$(cat <<'EOF'⏎terraform destroy⏎EOF⏎)"
steps=(terraform destroy)
for word in terraform destroy; do :; done
command -v terraform destroy
sudo echo terraform destroy
python -c terraform destroy
echo "unclosed; terraform destroy
"""


def lines(table):
    return [line.replace("⏎", "\n").replace("→", "\t") for line in table.strip().split("\n")]


@pytest.mark.parametrize("line", lines(RUN))
def test_a_program_is_found_wherever_it_runs(line):
    assert includes(runs(line), runs("terraform destroy"))


@pytest.mark.parametrize("line", lines(NOT_RUN))
def test_and_nowhere_else(line):
    assert not includes(runs(line), runs("terraform destroy"))


def test_each_run_has_its_own_words():
    found = [(run.program, run.words) for run in runs("sudo ./bin/x -a 'b c' 2>&1 | wc")]
    assert found == [("sudo", ["./bin/x", "-a", "b c"]), ("x", ["-a", "b c"]), ("wc", [])]


@pytest.mark.parametrize(
    ("line", "read", "written"),
    [
        ("timeout 5 cat x", ["x"], []),
        ("cd a && sudo bash -c 'cd b; tail x'; head y 2>&1", ["a/b/x", "a/y"], []),
        ("git -C a log >x; env -C b tee y; cat z", ["z"], ["x", "b/y"]),
        ("sed -ni.bak x; sed --silent y", ["y"], ["x"]),
        ("> x; for a in b; do :; done >> y; (ls) &> z", [], ["x", "y", "z"]),
        ("cat <<EOF > x\ncat y > z\nEOF", [], ["x"]),
        ("cd a; cat $HOME/x /y; cd ~; tee z", ["~/x", "/y"], ["~/z"]),
        ("echo 'cat x > y' >&2", [], []),
    ],
)
def test_the_files_that_a_line_reads_and_writes(line, read, written):
    assert [posixpath.normpath(path) for run in runs(line) for path in run.files_read()] == read
    assert [
        posixpath.normpath(path) for run in runs(line) for path in run.files_written()
    ] == written


def test_words_count_in_order_and_a_flag_may_have_a_value():
    lines = ("git push a --force", "git push --force=1", "git --force push", "git push --force-x")
    found = [includes(runs(line), runs("git push --force")) for line in lines]
    assert found == [True, True, False, False]


@pytest.mark.parametrize("piece", ["$(", "sudo ", "eval ", '"', "a;"])
def test_a_line_past_the_limits_says_so(piece):
    assert not runs(piece * 100_000).is_whole


def test_a_long_here_document_hides_nothing_after_it():
    found = runs("cat <<EOF\n" + f"{'word ' * 20}\n" * 10_000 + "EOF\nmake")
    assert ([run.program for run in found], found.is_whole) == (["cat", "make"], True)


def test_any_text_can_be_read():
    chance = random.Random(1)
    pieces = [*" \n'\"\\`$;&|()<>#=", "<<", "a", "sudo ", "sh -c ", "timeout ", "-u "]
    for _ in range(3000):
        assert all(run.program for run in runs("".join(chance.choices(pieces, k=12))))
