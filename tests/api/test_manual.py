import re

from tests.reference import ROOT


def test_the_manuals_example_runs_against_a_real_site(site, api, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("NORMSMITH_PROJECT", site + api.base.rstrip("/"))
    monkeypatch.setenv("NORMSMITH_TOKEN", api.token)
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    exec(example, {})
    assert "a_boat" in capsys.readouterr().out
    assert "dog,has_fur,listed" in (tmp_path / "norms.csv").read_text()
