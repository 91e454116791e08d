from relrl_logic.cli.main import main

main()
