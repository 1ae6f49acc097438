import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Save text, or a workbook's rows by the names of its sheets. `change` edits the workbook."""
    path = tmp_path / "data"

    def save(contents, encoding="utf-8", change=lambda book: None):
        if isinstance(contents, str):
            path.write_bytes(contents.encode(encoding))
            return path
        book = openpyxl.Workbook()  # leaves an empty first sheet
        for name, rows in contents.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(path)
        return path

    return save
