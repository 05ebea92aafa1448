<?php
// Counts the people who start, so that the lists go out in turn, and stores each one's results in results/ as they come.
//
// A web server may ignore .htaccess. So each file of results is a PHP script that sends nothing, and PHP does not read
// past its first line. Its name cannot be guessed, either.

const MOST_BYTES = 2000000;
const MOST_FILES = 20000;
const FOLDER = __DIR__ . '/results';
const GUARD = '<?php http_response_code(404); exit; __halt_compiler(); ';

function reply($status, $body)
{
    http_response_code($status);
    header('Content-Type: application/json');
    exit(json_encode($body));
}

$request = json_decode(file_get_contents('php://input', false, null, 0, MOST_BYTES), true);
if (!is_array($request)) {
    reply(400, ['error' => 'This takes JSON of up to 2 MB.']);
}

$counter = @fopen(FOLDER . '/.turn', 'c+');
if (!$counter || !flock($counter, LOCK_EX)) {
    reply(500, ['error' => 'The web server may not write to the folder results.']);
}

if (isset($request['turn'])) {
    $turn = (int) stream_get_contents($counter);
    rewind($counter);
    fwrite($counter, (string) ($turn + 1));
    reply(200, ['turn' => $turn]);
}

$session = $request['session'] ?? null;
$step = $request['step'] ?? null;
$data = $request['data'] ?? null;
if (!is_string($session) || !preg_match('/\A[0-9a-f]{24}\z/', $session) || !is_int($step) || $step < 1 || !is_string($data)) {
    reply(400, ['error' => 'These are not the results of this experiment.']);
}

// A request that was held up must not replace a later one, so the first line ends in the step that the file is of.
$file = FOLDER . "/results-$session.php";
$isNew = !file_exists($file);
if ($isNew || $step > (int) file_get_contents($file, false, null, strlen(GUARD), 20)) {
    $part = FOLDER . "/.part-$session.php";
    $text = GUARD . "$step\n$data";
    $hasRoom = !$isNew || count(scandir(FOLDER)) < MOST_FILES;
    if (!$hasRoom || @file_put_contents($part, $text) !== strlen($text) || !@rename($part, $file)) {
        reply(507, ['error' => 'The folder results is full.']);
    }
}
reply(200, ['saved' => true]);
