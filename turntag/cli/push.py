"""Upload a trained model to the Hugging Face Hub."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("repo_id", metavar="REPO_ID", help="user/name")
    parser.add_argument("--public", action="store_true", help="make a new repository public (default: private)")


def run(args: Namespace) -> None:
    from turntag.sharing.hub import push_folder

    print(push_folder(args.folder, args.repo_id, private=not args.public))
