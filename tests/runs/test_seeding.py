def test_a_seeding_as_people_save_it(sh):
    lines = ["Spring cup;", ";", "Bot;", ';"GREEDY"', "b,c;", "bot", "b,c"]
    sh.write("seeding.csv", "\r\n".join(lines).encode("utf-16"))
    field = "run bot=random greedy b,c=random --pairing knockout --rounds 2 --workers 1 --out run"
    sh.write("table.csv", "1,greedy\n2,bot")
    assert "one name on each line" in sh.refusal(f"{field} --seeding table.csv")
    assert "repeats b,c" in sh(f"{field} --seeding seeding.csv").stderr
    assert (sh.folder / "run/chosen-seeding.txt").read_text().split() == ["greedy", "b,c", "bot"]
