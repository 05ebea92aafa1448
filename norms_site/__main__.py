from norms_site.cli import main

main(prog_name="normsmith")
