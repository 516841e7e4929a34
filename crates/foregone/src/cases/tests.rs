use super::*;

fn spelled(cases: &Cases) -> String {
    let rows = (0..cases.len()).map(|case| Datum::Tuple(cases.get(case).to_vec()).to_string());
    format!("{}: {}", cases.names().join(" "), rows.collect::<Vec<_>>().join(" "))
}

fn arguments(line: &str) -> String {
    let cases = Cases::parse(&line.split(' ').collect::<Vec<_>>(), None);
    cases.map_or_else(|error| error.message().to_owned(), |cases| spelled(&cases))
}

fn table(text: &str) -> String {
    Table::parse(text, "t.csv").map_or_else(|error| error.message().to_owned(), |table| spelled(&table.0))
}

#[test]
fn sweeps_make_a_grid_with_the_last_fastest() {
    assert_eq!(arguments("a=-1..0 w=hi b=1..2"), "a w b: (-1, 'hi', 1) (-1, 'hi', 2) (0, 'hi', 1) (0, 'hi', 2)");
    assert_eq!(arguments("p=0..1:0.4 on=false"), "p on: (0, False) (2/5, False) (4/5, False)");
    assert_eq!(arguments("n=9..1:-4 s='a..b'"), "n s: (9, 'a..b') (5, 'a..b') (1, 'a..b')");
}

#[test]
fn bad_arguments_name_their_cause() {
    let cases = [
        ("5", "not an argument"),
        ("n=", "no value"),
        ("n=5..1", "empty"),
        ("n=1..x", "a sweep is written"),
        ("p=0.1..0.9", "needs a step"),
        ("n=1..5:0", "step is 0"),
        ("n=1 n=2", "twice"),
        ("n=1..10**30", "at most"),
        ("a=1..10000 b=1..10000", "at most"),
    ];
    for (line, cause) in cases {
        assert!(arguments(line).contains(cause), "{line}: {}", arguments(line));
    }
}

#[test]
fn files_of_numbers() {
    assert_eq!(argument::numbers("1, 2 3\r\n\r\n").unwrap().to_string(), "[1, 2, 3]");
    assert_eq!(argument::numbers("1;0.5\r2;1/3").unwrap().to_string(), "[[1, 1/2], [2, 1/3]]");
    assert!(argument::numbers("1;2\r\n0,5;2").unwrap_err().contains("`0,5` on line 2"));
}

#[test]
fn tables_as_people_save_them() {
    let tables = [
        "n,p\n1,0.5\n2,1/4\n1,0.5\n",
        "\u{feff}n,p\r\n1,0.5\r\n\r\n,\r\n2,0.25\r\n1,0.5",
        "sep=;\nn;p\n1;0,5\n2;0,25\n1;0,5\n",
        "Cases,\nMade on Monday\n\n n , p ,\n1, 50%\n# a comment\n2, 25 %\nn,p,\n1,.5,\n",
        "n\tp\r1\t0.5\r2\t0.25\r1\t0.5\r",
        ",n,p\n0,1,0.5\n1,2,0.25\n2,\"1\",0.5\n",
    ];
    for text in tables {
        assert_eq!(table(text), "n p: (1, 1/2) (2, 1/4) (1, 1/2)", "{text:?}");
    }
    assert_eq!(
        table("n,w\n\u{2212}0.5,e\u{301}te\u{301} 1\n2.0,\u{b5}m\n"),
        table("n,w\n-1/2,'e\u{301}te\u{301} 1'\n2,'\u{b5}m'\n")
    );
    assert_eq!(Table::parse("n\n2.0\n", "").unwrap().0.get(0), [Datum::Int(2.into())]);
    assert_eq!(table("word\nheads\ntails\n"), "word: ('heads',) ('tails',)");
    assert_eq!(table("hand;on\n(1,2);FALSE\n"), "hand on: ((1, 2), False)");
}

#[test]
fn bad_tables_name_their_cause() {
    let cases = [
        ("1,2\n3,4\n", "no header"),
        ("n\n", "no rows"),
        ("n,n\n1,2\n", "twice"),
        ("n,p\r\n\r\n1\r\n", "line 3: cannot read `p`: it has no value"),
        ("n,p\n#DIV/0!,1\n2,1\n", "line 2: cannot read `n`"),
        ("n\n1,2\n", "line 2: `2` is under no name"),
        ("hand,n\n(1,2),3\n", "double quotes"),
        ("n,p\n\"1,000\",1\n", "ambiguous"),
        ("n,p\n1,(0.75)\n", "write -0.75"),
        ("n;p\n1.000;1\n", "ambiguous"),
        ("n,p\n1,\"0,5\"\n", "ambiguous"),
    ];
    for (text, cause) in cases {
        assert!(table(text).contains(cause), "{text:?}: {}", table(text));
    }
}

#[test]
fn arguments_apply_to_every_row() {
    let cases = Cases::parse(&["k=1..2"], Some(Table::parse("n\n7\n8\n7\n", "t.csv").unwrap())).unwrap();
    assert_eq!(spelled(&cases), "n k: (7, 1) (7, 2) (8, 1) (8, 2) (7, 1) (7, 2)");
    assert_eq!(cases.distinct().len(), 4);
}
