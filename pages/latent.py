from gmm_ui import shell

shell.enter()
