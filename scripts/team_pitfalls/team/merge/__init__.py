"""The three-way merge of lessons."""
