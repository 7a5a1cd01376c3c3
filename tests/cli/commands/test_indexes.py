def test_indexes_lists_index_until_forget_deletes_it(run_cli, image_directory):
    run_cli("index", image_directory)
    assert run_cli("indexes")[1].endswith(f"15 pictures\t{image_directory}\n")
    run_cli("forget", image_directory)
    assert run_cli("indexes")[1] == ""
