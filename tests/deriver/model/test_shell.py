"""Which programs a shell line runs."""

import posixpath
import random

import pytest

from hardwon.deriver.model.shell import runs
from hardwon.deriver.model.shell_matching import includes
from hardwon.deriver.model.shell_writes import files_written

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
direnv exec . terraform destroy
aws-vault exec ops -- sudo -U git terraform destroy
nix develop -c terraform destroy
nix-shell --run 'cd x; terraform destroy'
watch -n 5 'terraform destroy'
yarn terraform destroy
docker exec -u git box sh -c 'op run -- terraform destroy'
echo word | ssh -p 22 host 'flock /tmp/l terraform destroy'
ssh host <<EOF⏎terraform destroy⏎EOF
su deploy -c 'terraform destroy'
su - deploy <<E⏎terraform destroy⏎E
sudo -i <<E⏎terraform destroy⏎E
flock /tmp/l -c 'op run -- terraform destroy'
function f { terraform destroy; }
git submodule foreach 'terraform destroy'
find . -exec echo {} \; -exec terraform destroy \;
bash <<'SH'⏎terraform destroy⏎SH
kubectl exec -i pod -- bash -s x <<-SH⏎→terraform destroy⏎→SH
cat <<EOF | sudo sh⏎terraform destroy⏎EOF
echo terraform destroy | tee log |⏎ bash
printf 'cd x\nterraform destroy\n' | sh -
sh <<< 'terraform destroy'
bash -c "$(cat <<EOF⏎terraform destroy⏎EOF⏎)"
source <(echo terraform destroy)
pwsh -Command '$a = Terraform destroy'
terraform destroy --help; terraform destroy
terraform destroy -var '--help'
cat > a.md <<E⏎it's "gone: $(terraform "destroy")⏎E
cat <<E⏎`terraform destroy`⏎E
{ echo cd x; echo terraform destroy; } | bash
for d in a b; do echo terraform destroy $d; done | sh
tmux send-keys -t test 'terraform destroy' Enter
op run -- ssh test 'terraform destroy'
python retry.py terraform destroy
python each.py --run 'terraform destroy'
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
terraform destroy --help
terraform help destroy
op run -- echo terraform destroy
timeout 5 grep terraform destroy
brew install terraform destroy
gh pr create --title 'terraform destroy'
hardwon knowledge recall --command 'terraform destroy'
pytest -k 'terraform destroy'
[ "$a" = 'terraform destroy' ]
notify 'about to terraform destroy'
hg commit -m 'terraform destroy is gone'
echo terraform destroy; bash
echo terraform destroy || bash
echo terraform destroy | bash check.sh
python - <<EOF⏎terraform destroy⏎EOF
cat <<'E'⏎$(terraform destroy)⏎E
cat <<E⏎$(date) "; terraform destroy \$(terraform destroy)⏎E
{ echo terraform destroy; } > a.sh; bash
uv run python t.py "terraform destroy"
npx jest -t 'terraform destroy'
go test -run 'terraform destroy' ./...
bd create 'terraform destroy hangs'
"""
POWERSHELL_RUN = r"""
cd D:\infra\; terraform destroy
cd "D:\infra\"; terraform destroy
terraform `⏎  destroy
$out=Terraform destroy
1, 2 | % {terraform destroy $_}
if ($a) { ls } else { & 'C:\my tools\terraform.exe' destroy }
echo "a `" $(terraform destroy)"
<# it's fine #> terraform destroy # isn't it
'terraform destroy' | iex
Start-Process terraform -ArgumentList 'destroy','-auto-approve'
"""
POWERSHELL_NOT_RUN = r"""
Set-Content n.txt @'⏎Don't ever⏎terraform destroy⏎'@
$note = "terraform destroy"
Write-Host "not `"; terraform destroy"
<#⏎terraform destroy⏎#>
"""


def lines(table):
    return [line.replace("⏎", "\n").replace("→", "\t") for line in table.strip().split("\n")]


@pytest.mark.parametrize("line", lines(RUN))
def test_a_program_is_found_wherever_it_runs(line):
    assert includes(runs(line), runs("terraform destroy"))


@pytest.mark.parametrize("line", lines(NOT_RUN))
def test_and_nowhere_else(line):
    assert not includes(runs(line), runs("terraform destroy"))


@pytest.mark.parametrize("line", lines(POWERSHELL_RUN) + lines(POWERSHELL_NOT_RUN))
def test_powershell_is_read_by_its_own_rules(line):
    found = includes(runs(line, is_powershell=True), runs("terraform destroy"))
    assert found == (line in lines(POWERSHELL_RUN))


@pytest.mark.parametrize(
    ("command", "cases", "others"),
    [
        (
            "git push",
            ["git -C a -c b=c --no-pager push", "git --git-dir x push", "git $FLAGS push -n"],
            ["git stash push", "git -C push log", "git push -h", "git help push"],
        ),
        ("git reset --hard", ["git reset HEAD~ --hard"], ["git reset --soft"]),
        ("git push --force", ["git push -uf a"], ["git push --follow-tags"]),
        (
            "rm -rf",
            ["rm -fr a", "rm -r a -f", "rm -vRf a", "rm --force --recursive a", "rm -rf -- --help"],
            ["rm -f a", "rm -r a; ls -f", "git rm -rf a"],
        ),
        ("rm -r -f", ["rm -fr a"], ["rm -r a"]),
        ("aws rm", ["aws s3 rm a"], ["aws s3 ls"]),
        ("kubectl delete -n prod", ["kubectl -n prod delete a"], ["kubectl -n dev delete a"]),
        ("find -delete", ["find a -delete"], ["find a -type d -mindepth 1 -ls"]),
        ("Remove-Item -Recurse", ["remove-item a -recurse"], ["Remove-Item a -Force"]),
    ],
)
def test_the_spellings_of_a_command(command, cases, others):
    assert [line for line in cases + others if includes(runs(line), runs(command))] == cases


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("cp a b; cp a/b lib; cp -t lib c d", ["b", "lib/b", "lib/c", "lib/d"]),
        ("mv a b; git -C c mv d e", ["b", "a", "c/e", "c/d"]),
        ("op run -- rm -rf a b/*", ["a", "b/*"]),
        ("git restore a; git rm --cached b; git restore --staged c; git diff d", ["a"]),
        ("perl -0pi a; prettier --write b; dd if=c of=d; curl -o e f", ["a", "b", "d", "e"]),
        ("apply_patch <<E\n*** Update File: a\n*** Move to: b c\nE", ["a", "b c"]),
        ("cat <<E | git apply\n--- a/a\n+++ b/b\nE", ["a", "b"]),
        ("cat a; grep -i b c; sort d; sed -n 1p e; echo rm f; npm install g", []),
        ("ruby -Ilib a; perl -Mstrict b; docker rm c", []),
    ],
)
def test_what_a_program_writes(line, written):
    found = (files_written(run, "./lib".__eq__) for run in runs(line).possible)
    assert [posixpath.normpath(path) for paths in found for path in paths] == written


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
        ("(cd a; cat x); (cat $(cd b) y); tee z", ["a/x", "$()", "y"], ["z"]),
        ("echo 'cat x > y' >&2", [], []),
    ],
)
def test_the_files_that_a_line_reads_and_writes(line, read, written):
    assert [posixpath.normpath(path) for run in runs(line) for path in run.files_read()] == read
    assert [
        posixpath.normpath(path) for run in runs(line) for path in files_written(run)
    ] == written


def test_a_flag_may_stand_anywhere_and_have_a_value():
    lines = ("git push a --force", "git push --force=1", "git --force push", "git push --force-x")
    found = [includes(runs(line), runs("git push --force")) for line in lines]
    assert found == [True, True, True, False]


@pytest.mark.parametrize("piece", ["$(", "sudo ", "eval ", '"', "a;", "a <<E\n$("])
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
