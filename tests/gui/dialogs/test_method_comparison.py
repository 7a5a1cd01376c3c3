import wwbrowser as ww
from wwbrowser.gui.dialogs.method_comparison import MethodComparisonDialog


def test_dialog_shows_one_ranking_per_checked_method(create_window, image_directory):
    driver = create_window().open_directory(image_directory)
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Ctrl+J")
    rankings = driver.find_dialog(MethodComparisonDialog).rows.rankings
    assert [ranking.query.methods.spec for ranking in rankings] == ["look", "blocks", "pixels", "hist-intersection"]
    with ww.Collection(image_directory) as collection:
        assert rankings[2].create_hits()[:10] == collection.search("reefs/reefs-01.jpg", 10, method="pixels")
