from lexsieve.cli.app import main

main()
