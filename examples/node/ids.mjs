// Prints ids from the window of a running `firn serve`: node ids.mjs http://127.0.0.1:8080 10
import process from 'node:process';

import { connect } from 'firn';

const [servers = 'http://127.0.0.1:8080', count = '10'] = process.argv.slice(2);
const ids = await connect(servers, { token: process.env.FIRN_TOKEN });
console.log(ids.take(Number(count)).join('\n'));
