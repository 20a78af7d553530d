"""Upload a trained model to the Hugging Face Hub."""

from argparse import ArgumentParser, Namespace

from turntag.sharing.saving import model_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("repo_id", metavar="REPO_ID", help="user/name")
    parser.add_argument("--public", action="store_true", help="make a new repository public (default: private)")
    parser.add_argument("--revision", metavar="BRANCH", help="the branch to push to, which is created if need be")


def run(args: Namespace) -> None:
    model_files(args.folder)

    from turntag.sharing.hub import push_folder

    print(push_folder(args.folder, args.repo_id, private=not args.public, revision=args.revision))
