def error_page():
    pass
