from clipjury.formats.score_tables import TABLES, Entry

SAMPLES = [[5513, 135, 13, 228], [465, 6605, 332, 16], [43, 171, 1261, 143], [90, 4, 59, 1514]]
INSTANCES = [[93, 1, 0, 9], [22, 183, 18, 0], [4, 23, 181, 14], [12, 1, 13, 318]]


def entry(name, classes, samples, instances=None):
    counts = {"sample": samples, "instance": instances or samples}
    return Entry(name, classes, {u: {"confusion": c, "interval": None} for u, c in counts.items()})


SWIN = entry("Swin", ["N", "LPG", "LVG", "F"], SAMPLES, INSTANCES)


def test_the_papers_counts_give_its_table_3():
    assert TABLES["accuracy"]([SWIN]).csv().splitlines() == [
        "Unit,Model,N,LPG,LVG,F,Overall",
        "Sample,Swin,93.62,89.04,77.94,90.82,89.76",
        "Instance,Swin,90.29,82.06,81.53,92.44,86.88",
    ]


def test_the_papers_counts_give_its_table_4():
    assert TABLES["sample-confusion"]([SWIN]).csv().splitlines()[1:] == [
        "Swin,N,93.62,2.29,0.22,3.87",
        "Swin,LPG,6.27,89.04,4.48,0.22",
        "Swin,LVG,2.66,10.57,77.94,8.84",
        "Swin,F,5.40,0.24,3.54,90.82",
    ]


def test_runs_with_other_classes_line_up_by_name():
    first, second = (
        entry("a", ["N", "F"], [[1, 1], [0, 2]]),
        entry("b", ["X", "N"], [[0, 0], [1, 3]]),
    )
    assert TABLES["accuracy"]([first, second]).csv().splitlines()[:3] == [
        "Unit,Model,N,F,X,Overall",
        "Sample,a,50.00,100.00,,75.00",
        "Sample,b,75.00,,,75.00",
    ]


def test_a_class_name_stays_text_in_a_spreadsheet_and_in_latex():
    table = TABLES["instance-confusion"](
        [entry("r3d_18", ["=1+1", r"\input{x} & 5%"], [[1, 0], [0, 0]])]
    )
    assert table.csv().splitlines()[1] == "r3d_18,'=1+1,100.00,0.00"
    lines = table.latex().splitlines()
    assert lines[0] == r"\begin{tabular}{llrr}"
    assert lines[5] == r"r3d\_18 & \textbackslash{}input\{x\} \& 5\% & -- & -- \\"
