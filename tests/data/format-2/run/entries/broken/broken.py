raise RuntimeError("this bot never loads")
