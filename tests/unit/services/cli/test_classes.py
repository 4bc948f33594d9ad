from typer.testing import CliRunner

from acird_services.cli.main import app


def test_the_tree_is_drawn_down_to_a_depth(directory):
    for path in ("Food/Tea/Green", "Food/Bread", "To read"):
        directory.classes.create(path)
    directory.classes.edit("To read", inbox=True)
    directory.add([{"url": "urn:1", "text": "Sencha", "classes": ["Food/Tea/Green"]}])
    settings = {"ACIRD_DATA": str(directory.system.settings.data)}
    assert CliRunner().invoke(
        app, ["classes", "--depth", "2"], env=settings
    ).output.splitlines() == [
        "5 classes",
        "├── Food  1",
        "│   ├── Bread  0",
        "│   └── Tea  1",
        "└── To read  0 · inbox",
    ]
