import json

import pytest

CLEAN = "idle,empty\n1.5,30\n2.5,20\n4,10\n"


@pytest.fixture
def score(cli, tmp_path):
    def run(*texts, options=("--reference", "5,40")):
        paths = [tmp_path / f"front-{index}.csv" for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        code, out, err = cli("score", *paths, *options, "--json")
        return json.loads(out) if code == 0 else (code, err)

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace("\n", ",\n,,\n"),
        "My front\nSaved on, Monday\n\n" + CLEAN,
        'idle,empty\n"1,5",30\n"2,5",20\n4,1e1',
        "idle,remarks,empty\n1.5,checked,30\n2.5,,20\n4,run 2,10\n",
        'idle,empty\n1.5,30\n2.5,20\n4,10\n9,"1,000.5"\n',
        "idle;empty\n1,5;30\n2,5;20\n4;10\n9;1.000,5\n9;2 000\n",
        ",idle,empty\n0,1.5,30\n1,2.5,20\n2,4,10\n",
        "idle_weight,Idle min per QC,empty_m_per_task\n1,1.5,30\n,2.5,20\n0,4,10\n",
    ],
)
def test_files_as_people_save_them_give_the_clean_result(score, text):
    (front,) = score(text)
    assert front["hypervolume"] == pytest.approx(3.5 * 10 + 2.5 * 10 + 1 * 10)
    assert front["sparsity"] == pytest.approx((1 + 1.5**2 + 100 + 100) / 2)
    assert front["points"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row"),
        ("1,2\n3,4\n", "line 1 needs a header"),
        ("a,b\nx,y\n3,4\n", "line 2"),
        ("a,b\n1,\n3,4\n", "line 2"),
        ("a,b\n1,2\n3,nan\n", "line 3, column 'b'"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has more values"),
        ("a,b,c\n1,2,NaN\n", "line 2, column 'c'"),
        ("a,a\n1,2\n", "exactly one column"),
        ("a;b\n1,234;2\n", "ambiguous"),
    ],
)
def test_bad_files_are_refused_with_the_place(score, text, cause):
    code, message = score(text)
    assert code == 2
    assert cause in message
    assert "front-0.csv" in message


def test_without_a_reference_fronts_are_normalised_together_and_columns_matched_by_name(score):
    first, second = score("a,b\n0,10\n2,0\n", "B,A\n5,0.5\n", options=())
    assert (first["hypervolume"], second["hypervolume"]) == (0, 0.75 * 0.5)
    assert second["sparsity"] is None


def test_three_objectives_can_be_picked_from_among_other_columns(score):
    options = ("--reference", "-2,3,4", "--columns", "x,y,z")
    assert score("number,x,y,z\n7,-3,1,1\n", options=options)[0]["hypervolume"] == 6


def test_a_front_too_large_for_an_exact_hypervolume_is_refused(score):
    rows = [",".join(map(str, [2 * i, -i] * 5)) for i in range(300)]
    code, message = score("\n".join([",".join("abcdefghij"), *rows]), options=())
    assert (code, "limited" in message) == (2, True)


@pytest.mark.parametrize("header", ["empty,idle", "empty_km,waiting", "Empty metres,Idle minutes"])
def test_one_front_scores_the_same_with_its_columns_swapped_and_renamed(header, score):
    ours, theirs = score(CLEAN, f"{header}\n30,1.5\n20,2.5\n10,4\n")
    assert theirs["hypervolume"] == ours["hypervolume"]
    assert ours["objectives"] == ["idle", "empty"]


def test_columns_with_other_names_go_by_position_unless_their_sizes_disagree(score):
    ours, theirs = score(CLEAN, CLEAN.replace("idle,empty", "f1,f2"))
    assert theirs["hypervolume"] == ours["hypervolume"]
    assert "don't match" in score(CLEAN, "f1,f2\n30,1.5\n20,2.5\n")[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trial,a,b\n7,1,2\n9,2,1\n", "is the column 'trial' an objective"),
        ("n,a,b\n1,5,2\n2,4,3\n3,1,9\n", "--columns a,b"),
        ("idle_min_per_qc,empty_m_per_task,makespan_min\n1,2,3\n", "'makespan_min'"),
        ('a,b,note\n1,3,"good\n2,2,\n3,1,\n', "row 2: a quotation mark"),
        ("solver,a,b\nmine,1,3\n,2,2\n", "line 3: its solver is empty"),
    ],
)
def test_nothing_doubtful_is_guessed(text, cause, score):
    code, message = score(text)
    assert (code, cause in message) == (2, True)
