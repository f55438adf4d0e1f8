from stilema.cli.app import main

main()
